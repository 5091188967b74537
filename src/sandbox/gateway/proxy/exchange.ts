import type { Entity, Plugin } from '../config/schemas.ts';
import type { Fields } from '../../../model/router/match.ts';
import { json, type Reply } from '../http.ts';
import type { Build, GatewayNode } from '../node.ts';
import type { RouteRequest } from '../../../model/router/match.ts';
import type { Routed } from '../router.ts';

/** One request on its way through the proxy. Plugins read it, and edit `outgoing`. */
export interface Exchange {
  id: string;
  node: GatewayNode;
  build: Build;
  connection: { serial: number; requests: number; workerPid: number; clientIp: string; serverIp: string };
  request: RouteRequest;
  routed?: Routed;
  outgoing: { method: string; path: string; query: string; headers: Fields; host?: string };
  consumer?: Entity<'consumers'>;
  credentialId?: string;
  /** Set on the response, whoever makes it. */
  responseHeaders: Fields;
}

export function refusal({ id }: Exchange, status: number, message: string, headers?: Record<string, string>): Reply {
  return json(status, { message, request_id: id }, headers);
}

/** What a plugin does with a request. */
export interface Behaviour<Config> {
  /** Runs before proxying. A reply ends the request. */
  access?(exchange: Exchange, config: Config, plugin: Plugin): Reply | undefined;
  /** Edits the response's headers, even if an earlier plugin ended the request. */
  response?(exchange: Exchange, config: Config, headers: Fields): void;
}
