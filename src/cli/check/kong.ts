import { createKongAdmin } from '../../adapters/kong/index.ts';
import { whyUnsupported } from '../../machines/gateway/policy.ts';
import { BUILDING_BLOCKS, type Entity, type Profile } from '../../model/plan.ts';
import type { KongError } from '../../model/ports/kong.ts';
import type { Unsealer } from '../../model/sealed.ts';
import { cachedVet } from '../../runtime/cached-vet.ts';
import { adminOptionsOf } from '../admin-options.ts';
import type { CheckOptions } from './options.ts';

/** The Kong that manifests are checked for. */
export interface TargetKong {
  readonly profile: Profile;
  /** Absent without --kong-admin-url. */
  readonly version?: string;
  /** Throws one line if Kong does not answer. */
  validate(entities: readonly Entity[]): Promise<readonly KongError[]>;
  close(): void;
}

/** A real Kong is sent `GET /` and `/schemas/…/validate`, and nothing else. It is not asked about what `skip` picks. */
export async function openKong(
  { flags, routerFlavor, companionPlugin }: Pick<CheckOptions, 'flags' | 'routerFlavor' | 'companionPlugin'>,
  unsealer: Unsealer,
  skip: (entity: Entity) => boolean,
): Promise<TargetKong> {
  const [url = '', ...others] = flags['kong-admin-url'];
  if (!url || others.length > 0) throw new Error('--kong-admin-url must name one Kong');
  const admin = createKongAdmin({ ...adminOptionsOf(flags), unsealer });
  const close = (): void => admin.close();
  if (!flags.given.has('kong-admin-url')) {
    // Kong's defaults: every bundled plugin, and Lua allowed in a sandbox.
    const flavor = routerFlavor ?? 'traditional';
    const companion = companionPlugin && ({ hasFilters: true, hasExtensions: true, takesDeltas: true } as const);
    return {
      profile: { id: flavor, flavor, lua: true, plugins: BUILDING_BLOCKS, ...companion },
      validate: async () => [],
      close,
    };
  }

  function fail(why: string): never {
    close();
    throw new Error(`cannot use Kong at ${url}: ${why}`);
  }
  const { signal } = new AbortController();
  const described = await admin.describe({ url }, signal);
  if (!described.ok) fail(described.message);
  const { profile, version } = described.facts;
  if (routerFlavor && routerFlavor !== profile.flavor) fail(`its router is ${profile.flavor}, not ${routerFlavor}`);
  // Only its schemas are used, so it may have a database.
  const unsupported = whyUnsupported({ ...described.facts, database: 'off' });
  if (unsupported) fail(unsupported);

  const vet = cachedVet((...call) => admin.vet(...call));
  async function validate(entities: readonly Entity[]): Promise<readonly KongError[]> {
    const asked = entities.filter((entity) => !skip(entity));
    const vetted = await vet({ url }, asked, signal);
    if (!vetted.ok) throw new Error(`Kong stopped answering: ${vetted.message}`);
    return vetted.objections;
  }
  return { profile, version, validate, close };
}
