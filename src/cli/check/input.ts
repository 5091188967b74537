import { lineOf, NAME_RULES, withNamespaces, type Input, type Manifest } from '../../adapters/files/index.ts';
import { describeKey, parseKey, type ObjectKey } from '../../model/keys.ts';
import { compareText } from '../../model/order.ts';
import type { RawObject } from '../../model/ports/cluster.ts';
import type { Settings } from '../../model/settings.ts';
import { isPlugin, type Served, type TracedRule } from '../../query/index.ts';
import { settingsOf } from '../settings.ts';
import type { CompiledFleet } from './compile.ts';
import type { CheckOptions } from './options.ts';
import { ASSUMED_CLASS, placeholdersFor } from './placeholders.ts';
import { referencesOf } from './references.ts';

/** The manifests, with placeholders for what is assumed to exist. */
export interface Completed {
  readonly settings: Settings;
  readonly manifests: ReadonlyMap<ObjectKey, Manifest>;
  readonly placeholders: ReadonlyMap<ObjectKey, RawObject>;
  readonly objects: ReadonlyMap<ObjectKey, RawObject>;
  /** The placeholders, as messages name them. */
  readonly assumed: readonly string[];
  /** The plugins whose settings come from a placeholder. */
  readonly unvetted: readonly ObjectKey[];
}

export function checkNamespace(namespace = 'default'): void {
  const { pattern, allowed } = NAME_RULES.namespace;
  if (!pattern.test(namespace)) throw new Error(`invalid --namespace: a name is made of ${allowed}`);
}

export function complete(input: Input, { flags, assume }: Pick<CheckOptions, 'flags' | 'assume'>): Completed {
  // No environment or namespace file: if this runs in a pod, that pod's namespace is not the installation's.
  // A class that asks for provisioning is taken to get it.
  const provisioning = { namespace: '', installation: '', pluginDigest: '' };
  const settings = { ...settingsOf({ ...flags, manifests: '.', 'provision-gateways': false }, {}, ''), provisioning };
  const written = withNamespaces(input.manifests);
  const placeholders = placeholdersFor(written, assume, settings);
  const needsPlaceholder = ({ object }: Manifest): boolean =>
    referencesOf(object).some(({ key }) => placeholders.has(key));
  return {
    settings,
    manifests: new Map(input.manifests.map((manifest) => [manifest.key, manifest])),
    placeholders,
    objects: new Map([...written, ...placeholders]),
    assumed: [...placeholders.keys()]
      .filter((key) => key !== ASSUMED_CLASS)
      .sort(compareText)
      .map(describeKey),
    unvetted: input.manifests
      .filter((one) => isPlugin(parseKey(one.key)) && needsPlaceholder(one))
      .map(({ key }) => key),
  };
}

/** Whether Kong must not be asked about an object's entities, as its settings are made up. */
export function isMadeUp({ placeholders, unvetted }: Completed, owner: ObjectKey): boolean {
  return placeholders.has(owner) || unvetted.includes(owner);
}

export function servedBy(fleets: readonly CompiledFleet[], { manifests, placeholders }: Completed): Served[] {
  const assumesGateways = [...placeholders.keys()].some((key) => key.startsWith('Gateway/'));
  const hasEndpoints = [...manifests.keys()].some((key) => key.startsWith('EndpointSlice/'));
  return fleets.flatMap(({ name, blocked, preview: { plan, translated } }) => {
    const notes = blocked ? [`No change would reach any gateway, as ${blocked}.`] : [];
    return plan ? [{ fleet: name, plan, translated, hasEndpoints, assumesGateways, notes }] : [];
  });
}

/** The rule with its file and line. */
export function placed<T extends TracedRule>({ manifests }: Completed, rule: T): T {
  const manifest = manifests.get(rule.object);
  return manifest ? { ...rule, place: `${manifest.file}:${lineOf(manifest, rule.field ?? '')}` } : rule;
}
