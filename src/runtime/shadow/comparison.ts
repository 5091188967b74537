import { renderDocument } from '../../adapters/kong/index.ts';
import type { KongReader } from '../../adapters/kong/reader.ts';
import type { Compiler } from '../../machines/compiler.ts';
import type { Listing } from '../../model/ports/kong.ts';
import type { Outcome } from '../../model/failure.ts';
import { parseKey, type ObjectKey } from '../../model/keys.ts';
import type { Member } from '../../model/node.ts';
import type { Fault } from '../../model/overlay.ts';
import type { Plan, Profile } from '../../model/plan.ts';
import { describeFault, faultsOf, groupKeptOut, isPlugin, pickNode, type KeptOutGroup } from '../../query/index.ts';
import type { ShellDeps } from '../deps.ts';
import { compareRoutes, type RouteChange } from './compare.ts';
import { normalizeRoutes, type NormalizedRoute } from './normalize.ts';
import { readConfigSchema, type ConfigSchema } from './plugin-config.ts';

export type ShadowReport =
  | { readonly state: 'waiting'; readonly why: string }
  | {
      readonly state: 'compared';
      readonly at: string;
      readonly gateway: string;
      readonly unchanged: number;
      readonly routes: readonly RouteChange[];
      /** Whatever else would not be served as written, such as a consumer or a plugin. */
      readonly refused: readonly { readonly object: string; readonly why: string }[];
      readonly keptOut: readonly KeptOutGroup[];
    };

const waiting = (why: string): ShadowReport => ({ state: 'waiting', why });

const describeFaults = (faults: readonly Omit<Fault, 'kind'>[]): string =>
  faults.map((fault) => describeFault(fault)).join('; ');

function whyNotServed(compiler: Compiler, key: string): string | undefined {
  const { hold, verdict } = compiler.finding(key as ObjectKey);
  // A rule that this router cannot serve is closed, though its object is not held back.
  const faults = hold?.faults ?? verdict?.warnings.filter(({ rules, culprit }) => rules ?? isPlugin(parseKey(culprit)));
  return describeFaults(faults ?? []) || undefined;
}

/** The objects that are not held back, but would lose a host, a listener or a certificate. */
function refusedInPart(compiler: Compiler): { object: string; why: string }[] {
  const keys = compiler.translation.verdicts.flatMap((all) => [...all.entries()].map(([, { key }]) => key));
  return keys.sort().flatMap((key) => {
    const finding = compiler.finding(key);
    const faults = finding.hold ? [] : faultsOf(finding);
    const lost = faults.filter(({ effect, kind }) => effect === 'impaired' && /^(condition|invalid)$/.test(kind));
    return lost.length > 0 ? [{ object: key, why: describeFaults(lost) }] : [];
  });
}

type ComparisonDeps = Pick<ShellDeps, 'core' | 'vault' | 'clock'>;

/** Compares what the core wants with what one gateway serves. Each side is read again only when it has changed. */
export class Comparison {
  readonly #deps: ComparisonDeps;
  readonly #reader: KongReader;
  readonly #schemas = new Map<string, ConfigSchema | undefined>();
  #served: { readonly hash: string; readonly routes: readonly NormalizedRoute[] } | undefined;
  #last: { readonly plan: Plan; readonly hash: string; readonly report: ShadowReport } | undefined;

  constructor(deps: ComparisonDeps, reader: KongReader) {
    this.#deps = deps;
    this.#reader = reader;
  }

  /** Undefined while either side is in the middle of a change: the last report then stands. */
  async report(signal: AbortSignal): Promise<ShadowReport | undefined> {
    const { core, vault, clock } = this.#deps;
    const [shared] = core.fleets;
    const [fleet] = core.view().fleets;
    if (!shared || !fleet || fleet.compiling === 'loading') return waiting('not everything is loaded yet');
    if (fleet.pushesHeld) return waiting(`Lockstep would push nothing, as ${fleet.pushesHeld}`);
    const { node, plan, idle } = pickNode(shared) ?? {};
    if (!node) return waiting('no gateway answers');
    if (!plan || !idle || fleet.compiling !== 'idle') return undefined;

    const release = vault.pin(() => plan);
    try {
      const served = await this.#read(node, plan.profile, signal);
      if (!served.ok) return waiting(`cannot read what ${node.name} serves: ${served.message}`);
      const { hash, routes } = served.reading ?? {};
      if (hash === undefined || !routes) return undefined;
      if (this.#last?.plan === plan && this.#last.hash === hash) return this.#last.report;

      const wanted = renderDocument(plan, (sealed) => vault.open(sealed)) as Listing;
      const loaded = await this.#loadSchemas(node, wanted, signal);
      if (!loaded.ok) return waiting(`cannot read the schemas of ${node.name}: ${loaded.message}`);
      const { compiler } = shared;
      const next = normalizeRoutes(wanted, this.#schemas, plan.profile.flavor);
      const { changes, unchanged } = compareRoutes(routes, next, this.#schemas, (key) => whyNotServed(compiler, key));
      const at = new Date(clock.now()).toISOString();
      const listed = new Set(changes.flatMap(({ object, why }) => (why ? [object] : [])));
      const refused = [
        ...fleet.holds.map(({ key }) => ({ object: key, why: whyNotServed(compiler, key) ?? '' })),
        ...refusedInPart(compiler),
      ].filter(({ object }) => !listed.has(object));
      const keptOut = groupKeptOut(compiler.translation.keptOut());
      const report = {
        state: 'compared',
        at,
        gateway: node.name,
        unchanged,
        routes: changes,
        refused,
        keptOut,
      } as const;
      this.#last = { plan, hash, report };
      return this.#last.report;
    } finally {
      release();
    }
  }

  /** Only digests of plugins' settings outlive this call. There is no reading if a push landed in the middle of it. */
  async #read(
    node: Member,
    { flavor }: Profile,
    signal: AbortSignal,
  ): Promise<Outcome<{ reading?: { hash: string; routes: readonly NormalizedRoute[] } }>> {
    const before = await this.#reader.hash(node, signal);
    if (!before.ok) return before;
    if (before.hash === this.#served?.hash) return { ok: true, reading: this.#served };
    const read = await this.#reader.routing(node, signal);
    const after = await this.#reader.hash(node, signal);
    if (after.ok && after.hash !== before.hash) return { ok: true };
    if (!read.ok) return read;
    if (!after.ok) return after;
    const loaded = await this.#loadSchemas(node, read.routing, signal);
    if (!loaded.ok) return loaded;
    this.#served = { hash: before.hash, routes: normalizeRoutes(read.routing, this.#schemas, flavor) };
    return { ok: true, reading: this.#served };
  }

  async #loadSchemas(node: Member, { plugins = [] }: Listing, signal: AbortSignal): Promise<Outcome> {
    for (const type of new Set(plugins.map(({ name }) => String(name)))) {
      if (this.#schemas.has(type)) continue;
      const answer = await this.#reader.pluginSchema(node, type, signal);
      if (!answer.ok && answer.reason !== 'not-found') return answer;
      this.#schemas.set(type, answer.ok ? readConfigSchema(answer.body) : undefined);
    }
    return { ok: true };
  }
}
