import { createKongAdmin } from '../../adapters/kong/index.ts';
import type { NodeFacts } from '../../model/node.ts';
import { BUILDING_BLOCKS, type Entity, type Profile } from '../../model/plan.ts';
import type { KongPort, NodeAddress } from '../../model/ports/kong.ts';
import type { Unsealer } from '../../model/sealed.ts';
import { dryKong } from '../../runtime/dry-run/index.ts';
import { adminOptionsOf } from '../admin-options.ts';
import type { Flags } from '../flags/index.ts';

export interface CheckedKong {
  readonly port: KongPort;
  readonly node: NodeAddress;
  readonly profile: Profile;
  /** Only of a real one. */
  readonly version?: string;
}

interface Options {
  readonly flags: Flags;
  readonly routerFlavor?: Profile['flavor'];
  readonly unsealer: Unsealer;
  /** False for an entity that was made from a stand-in. */
  readonly isReal: (entity: Entity) => boolean;
}

/** Kong's own defaults: every bundled plugin, and Lua allowed in a sandbox. */
function standInFacts(flavor: Profile['flavor']): NodeFacts {
  const profile = { id: flavor, flavor, lua: true, plugins: BUILDING_BLOCKS };
  return { version: '3.9.0', database: 'off', profile, signature: flavor, workers: 1, listeners: [] };
}

/** The Kong to check for. A real one is sent `GET /` and `/schemas/…/validate`, and nothing else. */
export async function openKong({ flags, routerFlavor, unsealer, isReal }: Options): Promise<CheckedKong> {
  const real = flags.given.has('kong-admin-url');
  const [url, ...others] = flags['kong-admin-url'];
  if (url === undefined || others.length > 0) throw new Error('--kong-admin-url must name one Kong');
  const node = { url };
  const admin = createKongAdmin({ ...adminOptionsOf(flags), unsealer });
  let facts = standInFacts(routerFlavor ?? 'traditional');
  if (real) {
    const described = await admin.describe(node, new AbortController().signal);
    const flavor = described.ok ? described.facts.profile.flavor : undefined;
    if (!described.ok || (routerFlavor ?? flavor) !== flavor) {
      admin.close();
      throw new Error(
        `cannot use Kong at ${url}: ${described.ok ? `its router is ${flavor}, not ${routerFlavor}` : described.message}`,
      );
    }
    // It is here for its schemas. Its ports and its store need not be those of the fleet.
    facts = { ...described.facts, database: 'off', listeners: [], maxBodyBytes: undefined };
  }
  const port = dryKong({
    status: () => Promise.resolve({ ok: true }),
    describe: () => Promise.resolve({ ok: true, facts }),
    vet: (address, entities, signal) => admin.vet(address, real ? entities.filter(isReal) : [], signal),
    render: (plan) => admin.render(plan),
    close: () => admin.close(),
  });
  return { port, node, profile: facts.profile, version: real ? facts.version : undefined };
}
