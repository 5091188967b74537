import type { Proposal, Ruling } from '../../adapters/http/admission.ts';
import { worthVetting } from '../../fallback/vetting.ts';
import { alwaysFlows, isPausable } from '../../machines/brake/flowing.ts';
import { noticeOf } from '../../machines/brake/versions.ts';
import type { Fleet } from '../../machines/fleet.ts';
import { orderOn } from '../../model/brake.ts';
import { keyOf, parseKey, type ObjectKey } from '../../model/keys.ts';
import { CREDENTIAL_LABEL, KINDS, type Kind } from '../../model/kinds.ts';
import { resourceOf } from '../../model/memory-objects.ts';
import type { ClusterObject } from '../../model/objects/index.ts';
import type { RawObject } from '../../model/ports/cluster.ts';
import type { Settings } from '../../model/settings.ts';
import { lookUp } from '../../model/table.ts';
import { faultsFromKong, faultsOf, faultsOfHold, isPlugin, pickNode } from '../../query/index.ts';
import type { ObjectFault, WhatIf } from '../../query/index.ts';
import { keyOfRaw, readObject } from '../../streams/index.ts';
import { readByName } from '../requests/read-by-name.ts';
import type { ShellDeps } from '../deps.ts';
import type { AdmissionCache } from './cache.ts';
import { decide } from './decision.ts';

/** `unchecked` says why the object was allowed without a full check. */
export type Review = Ruling & { readonly unchecked?: string };

type ReviewDeps = Omit<ShellDeps, 'log'>;

const CLASS_ANNOTATION = 'kubernetes.io/ingress.class';
const MOST_VETTED = 64;
const MOST_FETCHED = 16;
const ALLOWED: Review = { warnings: [] };

function mapOf(raw: RawObject, field: 'labels' | 'annotations'): Record<string, unknown> {
  return (raw.metadata[field] ?? {}) as Record<string, unknown>;
}

function isWatched(raw: RawObject, { kinds, namespaces, secretLabelSelector, ingressClass }: Settings): boolean {
  const kind = kinds.find((watched) => watched === resourceOf(raw));
  // What is being deleted must be able to lose its finalizers.
  if (!kind || kind === 'EndpointSlice' || raw.metadata['deletionTimestamp']) return false;
  const { namespace = '' } = raw.metadata;
  if (KINDS[kind].namespaced && namespaces.length > 0 && !namespaces.includes(namespace)) return false;
  if (isPlugin({ kind })) return (mapOf(raw, 'annotations')[CLASS_ANNOTATION] ?? ingressClass) === ingressClass;
  if (kind !== 'Secret') return true;
  const labels = mapOf(raw, 'labels');
  const [selector] = secretLabelSelector?.split('=') ?? [];
  return labels[CREDENTIAL_LABEL] !== 'konnect' && (!selector || labels[selector] === 'true');
}

/** A credential is translated only for a consumer. No real consumer can have this name. */
function placeholderConsumer({ namespace, name }: ClusterObject, { ingressClass }: Settings): RawObject {
  const metadata = { namespace, name: '(its consumer)', annotations: { [CLASS_ANNOTATION]: ingressClass } };
  return { kind: 'KongConsumer', metadata, username: '\0', credentials: [name] };
}

/** An object with no creation time yet is the youngest, and so loses every conflict. */
function read({ clock, vault }: ReviewDeps, raw: RawObject): ClusterObject {
  const creationTimestamp = raw.metadata['creationTimestamp'] ?? new Date(clock.now() + 1000).toISOString();
  return readObject({ ...raw, metadata: { ...raw.metadata, creationTimestamp } }, vault);
}

async function fetchSecrets(
  deps: ReviewDeps,
  keys: readonly ObjectKey[],
  signal: AbortSignal,
): Promise<ClusterObject[]> {
  const calls = keys.slice(0, MOST_FETCHED).map((key) => {
    const { namespace, name } = parseKey(key);
    return readByName(deps.cluster, { resource: 'Secret', namespace, name }, signal);
  });
  return (await Promise.all(calls)).flatMap((found) => (found.ok && found.object ? [read(deps, found.object)] : []));
}

/** The fleet that validates a namespace's unused plugins: its own if it has one, or else the shared fleet. */
function ownsNamespace({ core }: ReviewDeps, { settings: { dedicated } }: Fleet, namespace: string): boolean {
  if (dedicated) return dedicated.namespace === namespace;
  return !core.fleets.some(({ settings }) => settings.dedicated?.namespace === namespace);
}

/** Validates the changed routes and plugins on a node. Returns the reason if that could not be done in full. */
async function vet(
  { kong }: ReviewDeps,
  fleet: Fleet,
  { before, after: { plan } }: { before: WhatIf; after: WhatIf },
  signal: AbortSignal,
): Promise<ObjectFault[] | string> {
  const node = pickNode(fleet)?.node;
  if (!plan || !node) return 'no gateway is ready to check it against';
  const entities = worthVetting(plan, before.plan?.config, Infinity).flatMap(
    ({ fragment, id }) => lookUp(plan.config, fragment)?.entities.find(({ body }) => body.id === id) ?? [],
  );
  // Plugins come first, and are what usually breaks.
  const vetted = await kong.vet(node, entities.slice(0, MOST_VETTED), signal);
  if (!vetted.ok) return 'no gateway answered in time';
  const faults = faultsFromKong(vetted.objections, entities);
  return faults.length === 0 && entities.length > MOST_VETTED ? 'it changes too many routes to check them all' : faults;
}

/** For a write that will not serve, because an operator has paused its object. */
export function pauseWarning({ core: { brake, fleets }, settings }: ReviewDeps, raw: RawObject): string | undefined {
  if (!isWatched(raw, settings)) return undefined;
  const key = keyOfRaw(raw.kind as Kind, raw);
  const { served } = brake.edits.of(key);
  // A new Service or Secret most likely has nothing to do with Kong.
  const isOurs =
    !['Service', 'Secret'].includes(raw.kind ?? '') ||
    fleets.some(({ compiler }) => compiler.uses(key)) ||
    (raw.kind === 'Secret' && !!served);
  const isHeld = orderOn(brake.orders, key) && !alwaysFlows(key) && (!served || isPausable(served));
  return isOurs && isHeld ? noticeOf(brake, key) : undefined;
}

/** Tries a write among one fleet's live objects. Once `signal` is aborted, it decides on what it knows by then. */
export async function reviewWrite(
  deps: ReviewDeps,
  cache: AdmissionCache,
  { object: raw, oldObject }: Proposal,
  signal: AbortSignal,
): Promise<Review> {
  const { settings, clock, vault, core } = deps;
  const { fleet } = cache;
  if (!isWatched(raw, settings)) return ALLOWED;
  const preview = cache.current();
  if (!preview) return { ...ALLOWED, unchecked: 'not everything is loaded yet' };
  const { namespace = 'default', name } = raw.metadata;
  const isUnusedSecret = raw.kind === 'Secret' && !preview.needs(`Secret/${namespace}/${name}`);
  // Most Secrets have nothing to do with Kong, and their values never reach the vault.
  if (isUnusedSecret && !(CREDENTIAL_LABEL in mapOf(raw, 'labels'))) return ALLOWED;

  const object = read(deps, raw);
  if (!cache.concerns(object)) return ALLOWED;
  const live = core.brake.edits.of(keyOf(object)).latest;
  const earlier = oldObject?.kind === raw.kind && oldObject ? [read(deps, oldObject)] : live ? [live] : [];
  const extras = isUnusedSecret ? [read(deps, placeholderConsumer(object, settings))] : [];
  const placeholders = extras.map(keyOf);

  const compileWith = (objects: readonly ClusterObject[], alsoReport?: readonly ObjectKey[]): WhatIf => {
    const versions = new Map([...extras, ...objects].map((one) => [keyOf(one), one]));
    const plugins = objects.filter((one) => isPlugin(one) && ownsNamespace(deps, fleet, one.namespace));
    return preview.whatIf(versions, clock.now(), { validatePlugins: plugins.map(keyOf), alsoReport });
  };
  const faultsIn = ({ findings }: WhatIf): ObjectFault[] =>
    findings.filter(({ key }) => !placeholders.includes(key)).flatMap(faultsOf);

  const release = vault.pin(() => [object, earlier, extras]);
  try {
    let after = compileWith([object]);
    if (after.unread.length > 0) {
      extras.push(...(await fetchSecrets(deps, after.unread, signal)));
      after = compileWith([object]);
    }
    const affected = after.findings.map(({ key }) => key);
    const before = compileWith(earlier, affected);
    const known = faultsIn(before);
    const local = decide(object, known, faultsIn(after));
    if (local.refusal) return local;

    const vetted = await vet(deps, fleet, { before, after }, signal);
    if (typeof vetted === 'string') return { ...local, unchecked: vetted };
    // Only the live core knows what Kong refused before this write.
    const liveFaults = fleet.reporter.holds().flatMap(faultsOfHold);
    const others = liveFaults.filter(({ culprit }) => culprit !== keyOf(object));
    const decision = decide(object, [...known, ...others], [...faultsIn(after), ...vetted]);
    const unread = after.findings.some(({ hold }) => hold?.faults.some(({ kind }) => kind === 'unread'));
    return unread && !decision.refusal ? { ...decision, unchecked: 'a Secret could not be read in time' } : decision;
  } finally {
    release();
  }
}
