import type { Plugin } from '../config/schemas.ts';
import type { Fields } from '../../../model/router/match.ts';
import { json, UNEXPECTED, type Reply } from '../http.ts';
import type { Behaviour, Exchange } from '../proxy/exchange.ts';
import { acl, basicAuth, keyAuth, refuseEveryone } from './authentication.ts';
import { choose } from './instances.ts';
import { ipRestriction, rateLimiting, redirect, requestTermination } from './traffic.ts';
import { correlationId, requestTransformer, responseTransformer } from './transformers.ts';

/** Plugins not listed are accepted and do nothing. Each config has passed the schema of the same name. */
const BEHAVIOURS = new Map<string, Behaviour<object>>([
  ['acl', acl],
  ['basic-auth', basicAuth],
  ['correlation-id', correlationId],
  ['hmac-auth', refuseEveryone],
  ['ip-restriction', ipRestriction],
  ['jwt', refuseEveryone],
  ['key-auth', keyAuth],
  ['ldap-auth', refuseEveryone],
  ['oauth2', refuseEveryone],
  ['rate-limiting', rateLimiting],
  ['redirect', redirect],
  ['request-termination', requestTermination],
  ['request-transformer', requestTransformer],
  ['response-transformer', responseTransformer],
]);

/** Instances are chosen as the chain runs, since a consumer is known only after authentication. */
export function runAccess(exchange: Exchange, exit?: Reply): { exit?: Reply; plugins: Plugin[] } {
  const plugins: Plugin[] = [];
  for (const instances of exchange.build.plugins) {
    const plugin = choose(instances, exchange.request.protocol, exchange.routed, exchange.consumer);
    if (!plugin) continue;
    plugins.push(plugin);
    try {
      exit ??= BEHAVIOURS.get(plugin.name)?.access?.(exchange, plugin.config, plugin);
    } catch {
      exit = json(500, UNEXPECTED);
    }
  }
  return { exit, plugins };
}

export function runResponse(exchange: Exchange, plugins: Plugin[], headers: Fields): void {
  for (const { name, config } of plugins) BEHAVIOURS.get(name)?.response?.(exchange, config, headers);
}
