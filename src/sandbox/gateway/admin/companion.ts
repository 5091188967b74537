import { COMPANION_PATHS, PROTOCOL, type Delta } from '../../../model/companion.ts';
import { documentOf, inventoryOf, withChanges } from '../config/holdings.ts';
import { json, type Reply } from '../http.ts';
import type { GatewayNode } from '../node.ts';
import { parseObject, validateConfig } from './post-config.ts';
import { deltaRejection } from './rejections.ts';

function applyDelta(node: GatewayNode, { base, hash, changes, parts = [] }: Delta): Reply {
  if (hash === node.hash) return json(200, {});
  if (base !== node.hash || parts.some((name) => !node.parts.has(name))) {
    return json(409, { message: 'the node has another configuration than the delta is based on' });
  }
  const holdings = withChanges(node.holdings, [...changes, ...parts.flatMap((name) => node.parts.get(name) ?? [])]);
  node.parts.clear();
  const verdict = validateConfig(node, documentOf(holdings));
  if (verdict.kind !== 'valid') return deltaRejection(verdict.kind === 'invalid' ? verdict.faults : []);
  node.store(verdict.config, hash, holdings);
  node.rebuild(0);
  node.counters.deltas++;
  return json(200, {});
}

/** The companion plugin's routes. The fake runs no Lua, so it has deltas and no filters. */
export function answerCompanion(node: GatewayNode, path: string, body: Buffer): Reply | undefined {
  if (path === COMPANION_PATHS.about) return json(200, { protocol: PROTOCOL, filters: false });
  if (path === COMPANION_PATHS.inventory) return json(200, inventoryOf(node.holdings, node.hash));
  if (path !== COMPANION_PATHS.part && path !== COMPANION_PATHS.delta) return undefined;

  const given = parseObject(body) as (Delta & { readonly name: string }) | undefined;
  if (!Array.isArray(given?.changes)) return json(422, { message: `the body does not follow protocol ${PROTOCOL}` });
  if (path === COMPANION_PATHS.delta) return applyDelta(node, given);
  node.parts.set(given.name, given.changes);
  return json(200, {});
}
