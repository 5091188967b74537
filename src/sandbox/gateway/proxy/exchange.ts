import type { Entity } from '../config/schemas.ts';
import { json, type Fields, type Reply } from '../http.ts';
import type { Build, GatewayNode } from '../node.ts';
import type { RouteRequest } from '../router/match.ts';
import type { Routed } from '../router/router.ts';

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
