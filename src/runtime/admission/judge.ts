import type { Proposal, Ruling } from '../../adapters/http/admission.ts';
import { worthVetting } from '../../fallback/vetting.ts';
import type { Fleet } from '../../machines/fleet.ts';
import type { Input } from '../../model/inputs.ts';
import { keyOf, parseKey, type ObjectKey } from '../../model/keys.ts';
import { KINDS } from '../../model/kinds.ts';
import { resourceOf } from '../../model/memory-objects.ts';
import type { ClusterObject } from '../../model/objects/index.ts';
import type { RawObject } from '../../model/ports/cluster.ts';
import type { Settings } from '../../model/settings.ts';
import { lookUp } from '../../model/table.ts';
import { readObject } from '../../streams/index.ts';
import { isPlugin, issuesFrom, issuesOf, type Issue, Roster, type Reading } from '../dry-run/index.ts';
import { readByName } from '../requests/read-by-name.ts';
import type { ShellDeps } from '../deps.ts';
import { CREDENTIAL_LABEL, rulingOn } from './ruling.ts';
import { Understudy } from './understudy.ts';

/** `unjudged` says why it was let in without a full verdict. */
export type Judged = Ruling & { readonly unjudged?: string };

const CLASS_ANNOTATION = 'kubernetes.io/ingress.class';
const MOST_VETTED = 64;
const MOST_FETCHED = 16;
const PASS: Judged = { warnings: [] };

function mapOf(raw: RawObject, field: 'labels' | 'annotations'): Record<string, unknown> {
  return (raw.metadata[field] ?? {}) as Record<string, unknown>;
}

function isOurConcern(raw: RawObject, { kinds, namespaces, secretLabelSelector, ingressClass }: Settings): boolean {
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

/** A credential is drafted only for a consumer. No real one can have this name. */
function consumerFor({ namespace, name }: ClusterObject, { ingressClass }: Settings): RawObject {
  const metadata = { namespace, name: '(its consumer)', annotations: { [CLASS_ANNOTATION]: ingressClass } };
  return { kind: 'KongConsumer', metadata, username: '\0', credentials: [name] };
}

/** Tries an object among one fleet's live ones, and has a node's schemas judge what it changes. */
export class Judge {
  readonly #surroundings: ShellDeps;
  readonly #understudy: Understudy;
  readonly #roster: Roster;
  readonly #fleet: string;

  constructor(surroundings: ShellDeps, fleet: Fleet) {
    this.#surroundings = surroundings;
    this.#fleet = fleet.name;
    this.#roster = new Roster(surroundings, fleet.name);
    this.#understudy = new Understudy(surroundings, this.#roster, fleet);
  }

  observe(input: Input): void {
    this.#roster.observe(input);
    this.#understudy.observe(input);
  }

  close(): void {
    this.#understudy.close();
  }

  /** Once `signal` is aborted, it rules on what it knows by then. */
  async judge({ object: raw, oldObject }: Proposal, signal: AbortSignal): Promise<Judged> {
    const { settings, clock, vault, core } = this.#surroundings;
    if (!isOurConcern(raw, settings)) return PASS;
    const rehearsal = this.#understudy.current();
    if (!rehearsal) return { ...PASS, unjudged: 'not everything is loaded yet' };
    const { namespace = 'default', name } = raw.metadata;
    const secret: ObjectKey | undefined = raw.kind === 'Secret' ? `Secret/${namespace}/${name}` : undefined;
    const idle = secret !== undefined && !rehearsal.needs(secret);
    // Most Secrets are none of our business, and their values never reach the vault.
    if (idle && !(CREDENTIAL_LABEL in mapOf(raw, 'labels'))) return PASS;

    const object = this.#read(raw);
    if (!this.#understudy.concerns(object)) return PASS;
    const live = core.object(keyOf(object));
    const earlier = oldObject?.kind === raw.kind && oldObject ? [this.#read(oldObject)] : live ? [live] : [];
    const extras = idle ? [this.#read(consumerFor(object, settings))] : [];
    const standIns = extras.map(keyOf);
    const release = vault.pin(() => [object, earlier, extras]);
    try {
      let after = rehearsal.read([...extras, object], clock.now());
      if (after.unread.length > 0) {
        extras.push(...(await this.#fetch(after.unread, signal)));
        after = rehearsal.read([...extras, object], clock.now());
      }
      const affected = after.findings.map(({ key }) => key);
      const before = rehearsal.read([...extras, ...earlier], clock.now(), affected);
      const issuesIn = ({ findings }: Reading): Issue[] =>
        findings.filter(({ key }) => !standIns.includes(key)).flatMap(issuesOf);
      const known = issuesIn(before);
      const local = rulingOn(object, known, issuesIn(after));
      if (local.refusal) return local;

      const vetted = await this.#vet(before, after, signal);
      if (typeof vetted === 'string') return { ...local, unjudged: vetted };
      // What Kong refused before this write shows only in the live core.
      const others = (core.view().fleets.find((fleet) => fleet.name === this.#fleet)?.holds ?? [])
        .flatMap((hold) => issuesOf({ key: hold.key, hold, verdict: undefined }))
        .filter(({ culprit }) => culprit !== keyOf(object));
      const ruling = rulingOn(object, [...known, ...others], [...issuesIn(after), ...vetted]);
      const unread = after.findings.some(({ hold }) => hold?.faults.some(({ kind }) => kind === 'unread'));
      return unread && !ruling.refusal ? { ...ruling, unjudged: 'a Secret could not be read in time' } : ruling;
    } finally {
      release();
    }
  }

  /** An object that has no age yet is the youngest, and so loses every conflict. */
  #read(raw: RawObject): ClusterObject {
    const { clock, vault } = this.#surroundings;
    const creationTimestamp = raw.metadata['creationTimestamp'] ?? new Date(clock.now() + 1000).toISOString();
    return readObject({ ...raw, metadata: { ...raw.metadata, creationTimestamp } }, vault);
  }

  async #fetch(keys: readonly ObjectKey[], signal: AbortSignal): Promise<ClusterObject[]> {
    const reads = keys.slice(0, MOST_FETCHED).map((key) => {
      const { namespace, name } = parseKey(key);
      return readByName(this.#surroundings.cluster, { resource: 'Secret', namespace, name }, signal);
    });
    return (await Promise.all(reads)).flatMap((read) => (read.ok && read.object ? [this.#read(read.object)] : []));
  }

  /** Gives text when Kong could not be asked. */
  async #vet(before: Reading, { plan }: Reading, signal: AbortSignal): Promise<Issue[] | string> {
    const spokesman = this.#roster.spokesman();
    if (!plan || !spokesman) return 'no gateway is ready to check it against';
    const entities = worthVetting(plan, before.plan?.config, Infinity).flatMap(
      ({ fragment, id }) => lookUp(plan.config, fragment)?.entities.find(({ body }) => body.id === id) ?? [],
    );
    // Plugins come first, and are what usually breaks.
    const vetted = await this.#surroundings.kong.vet(spokesman.node, entities.slice(0, MOST_VETTED), signal);
    if (!vetted.ok) return 'no gateway answered in time';
    const issues = issuesFrom(vetted.objections, entities);
    return issues.length === 0 && entities.length > MOST_VETTED
      ? 'it changes too many routes to check them all'
      : issues;
  }
}
