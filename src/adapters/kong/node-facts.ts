import { COMPANION, PROTOCOL } from '../../model/companion.ts';
import { digestOf } from '../../model/digest.ts';
import { failure, type Outcome } from '../../model/failure.ts';
import type { NodeFacts, ProxyListener } from '../../model/node.ts';
import { sortedUnique } from '../../model/order.ts';
import { BUILDING_BLOCKS, type Profile } from '../../model/plan.ts';
import { fieldsOf, itemsOf, textOf } from './loose-json.ts';

const FLAVORS: readonly Profile['flavor'][] = ['expressions', 'traditional', 'traditional_compatible'];
const FUNCTION_PLUGINS = ['pre-function', 'post-function'] as const;
const LONGEST_PROBLEM = 200;

function readListener(raw: unknown): ProxyListener[] {
  const { ip, port, ssl, http2, proxy_protocol: proxyProtocol } = fieldsOf(raw);
  if (typeof ip !== 'string' || typeof port !== 'number') return [];
  return [{ ip, port, ssl: ssl === true, http2: http2 === true, proxyProtocol: proxyProtocol === true }];
}

function readStreamListener(raw: unknown): ProxyListener[] {
  const stream = fieldsOf(raw)['udp'] === true ? 'udp' : 'tcp';
  return readListener(raw).map((listener) => ({ ...listener, stream }));
}

/** Reads the answer to `GET /`. */
export function readNodeFacts(root: unknown): Outcome<{ readonly facts: NodeFacts }> {
  const { version, configuration, plugins, pids } = fieldsOf(root);
  const settings = fieldsOf(configuration);
  const database = textOf(settings['database']);
  if (typeof version !== 'string' || !database) return failure('error', "the answer is not from Kong's Admin API");
  const flavor = FLAVORS.find((known) => known === (settings['router_flavor'] ?? 'traditional'));
  if (!flavor) return failure('error', `the node's router_flavor is none of ${FLAVORS.join(', ')}`);

  const available = sortedUnique(Object.keys(fieldsOf(fieldsOf(plugins)['available_on_server'])));
  const blocks = BUILDING_BLOCKS.filter((name) => available.includes(name));
  const lua = settings['untrusted_lua'] !== 'off' && FUNCTION_PLUGINS.every((name) => blocks.includes(name));
  // Kong Enterprise's versions have a fourth number.
  const traits = {
    ...(/^(\d+\.){3}\d|enterprise/.test(version) && { enterprise: true as const }),
    ...(lua && settings['untrusted_lua'] === 'strict' && { strictLua: true as const }),
  };
  const suffix = Object.keys(traits)
    .map((trait) => `-${trait}`)
    .join('');
  // The setting may say `auto`, and just after a start not every worker has listed itself.
  const configuredWorkers = Number(settings['nginx_main_worker_processes'] ?? settings['nginx_worker_processes']) || 1;
  return {
    ok: true,
    facts: {
      version,
      database,
      profile: {
        id: `${flavor}-${digestOf([lua, blocks]).slice(0, 8)}${suffix}`,
        flavor,
        lua,
        plugins: blocks,
        ...traits,
      },
      signature: `${version}/${flavor}/${digestOf([lua, available]).slice(0, 8)}`,
      workers: Math.max(configuredWorkers, itemsOf(fieldsOf(pids)['workers']).length),
      listeners: [
        ...itemsOf(settings['proxy_listeners']).flatMap(readListener),
        ...itemsOf(settings['stream_listeners']).flatMap(readStreamListener),
      ],
    },
  };
}

/** Whether the answer to `GET /` lists the companion plugin. */
export function listsCompanion(root: unknown): boolean {
  return COMPANION in fieldsOf(fieldsOf(fieldsOf(root)['plugins'])['available_on_server']);
}

/** Adds what the companion plugin says of itself. */
export function withCompanion(facts: NodeFacts, answer: unknown): NodeFacts {
  const { protocol, filters, extensions, problem } = fieldsOf(answer);
  if (protocol !== PROTOCOL) {
    return { ...facts, whyNoDeltas: `its plugin does not speak protocol ${PROTOCOL}, as this controller does` };
  }
  const whyNoDeltas = textOf(problem)?.slice(0, LONGEST_PROBLEM);
  const hasFilters = filters === true && FUNCTION_PLUGINS.every((name) => facts.profile.plugins.includes(name));
  const hasExtensions = hasFilters && extensions === true;
  const profile: Profile = {
    ...facts.profile,
    id:
      facts.profile.id +
      (hasFilters ? '-filters' : '') +
      (hasExtensions ? '-extensions' : '') +
      (whyNoDeltas ? '' : '-deltas'),
    ...(hasFilters && { hasFilters }),
    ...(hasExtensions && { hasExtensions }),
    ...(!whyNoDeltas && { takesDeltas: true }),
  };
  return { ...facts, profile, ...(whyNoDeltas && { whyNoDeltas }) };
}
