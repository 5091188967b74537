import { renderDocument } from '../../adapters/kong/index.ts';
import type { KongReader } from '../../adapters/kong/reader.ts';
import type { Fleet } from '../../machines/fleet.ts';
import type { Listing } from '../../model/ports/kong.ts';
import type { Outcome } from '../../model/failure.ts';
import { describeKey, parseKey } from '../../model/keys.ts';
import type { ObjectKey } from '../../model/keys.ts';
import type { Member } from '../../model/node.ts';
import type { Plan } from '../../model/plan.ts';
import { isPlugin, issuesOf, keptOutIn, type Issue, type KeptOutGroup, type Roster } from '../dry-run/index.ts';
import type { ShellDeps } from '../deps.ts';
import { compareRoutes, type RouteChange } from './compare.ts';
import { meaningOf, type RouteMeaning } from './meaning.ts';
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

function reasonOf({ culprit, field, message }: Pick<Issue, 'culprit' | 'field' | 'message'>): string {
  return [describeKey(culprit), field, message].filter(Boolean).join(': ');
}

/** The objects that are not held back, but would lose a host, a listener or a certificate. */
function refusedInPart(fleet: Fleet | undefined): { object: string; why: string }[] {
  const compiler = fleet?.bench.compiler;
  const keys = compiler?.translation.verdicts.flatMap((all) => [...all.entries()].map(([, { key }]) => key)) ?? [];
  return keys.sort().flatMap((key) => {
    const finding = compiler?.finding(key);
    const issues = finding && !finding.hold ? issuesOf(finding) : [];
    const lost = issues.filter(({ effect, kind }) => effect === 'impaired' && /^(condition|invalid)$/.test(kind));
    return lost.length > 0 ? [{ object: key, why: lost.map(reasonOf).join('; ') }] : [];
  });
}

/** Sets what the core wants against what one gateway serves. Each side is read again only when it has changed. */
export class Comparison {
  readonly #surroundings: ShellDeps;
  readonly #roster: Roster;
  readonly #reader: KongReader;
  readonly #schemas = new Map<string, ConfigSchema | undefined>();
  #served: { readonly hash: string; readonly routes: readonly RouteMeaning[] } | undefined;
  #last: { readonly plan: Plan; readonly hash: string; readonly report: ShadowReport } | undefined;

  constructor(surroundings: ShellDeps, roster: Roster, reader: KongReader) {
    this.#surroundings = surroundings;
    this.#roster = roster;
    this.#reader = reader;
  }

  /** Undefined while either side is in the middle of a change: the last report then stands. */
  async report(signal: AbortSignal): Promise<ShadowReport | undefined> {
    const { core, vault, clock } = this.#surroundings;
    const [fleet] = core.view().fleets;
    if (!fleet || fleet.compiling === 'loading') return waiting('not everything is loaded yet');
    if (fleet.pushesHeld) return waiting(`Lockstep would push nothing, as ${fleet.pushesHeld}`);
    const { node, plan, idle } = this.#roster.spokesman() ?? {};
    if (!node) return waiting('no gateway answers');
    if (!plan || !idle || fleet.compiling !== 'idle') return undefined;

    const release = vault.pin(() => plan);
    try {
      const served = await this.#read(node, signal);
      if (!served.ok) return waiting(`cannot read what ${node.name} serves: ${served.message}`);
      const { hash, routes } = served.reading ?? {};
      if (hash === undefined || !routes) return undefined;
      if (this.#last?.plan === plan && this.#last.hash === hash) return this.#last.report;

      const wanted = renderDocument(plan, (sealed) => vault.open(sealed)) as Listing;
      const learnt = await this.#learnSchemas(node, wanted, signal);
      if (!learnt.ok) return waiting(`cannot read the schemas of ${node.name}: ${learnt.message}`);
      const whyNotServed = (key: string): string | undefined => {
        const { hold, verdict } = core.fleets[0]?.bench.compiler.finding(key as ObjectKey) ?? {};
        // A rule that this router cannot serve is closed, though its object is not held back.
        const faults =
          hold?.faults ?? verdict?.warnings.filter(({ rules, culprit }) => rules ?? isPlugin(parseKey(culprit))) ?? [];
        return faults.map(reasonOf).join('; ') || undefined;
      };
      const { changes, unchanged } = compareRoutes(
        routes,
        meaningOf(wanted, this.#schemas),
        this.#schemas,
        whyNotServed,
      );
      const at = new Date(clock.now()).toISOString();
      const listed = new Set(changes.flatMap(({ object, why }) => (why ? [object] : [])));
      const refused = [
        ...fleet.holds.map(({ key }) => ({ object: key, why: whyNotServed(key) ?? '' })),
        ...refusedInPart(core.fleets[0]),
      ].filter(({ object }) => !listed.has(object));
      const keptOut = keptOutIn(core.fleets.slice(0, 1));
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
    signal: AbortSignal,
  ): Promise<Outcome<{ reading?: { hash: string; routes: readonly RouteMeaning[] } }>> {
    const before = await this.#reader.hash(node, signal);
    if (!before.ok) return before;
    if (before.hash === this.#served?.hash) return { ok: true, reading: this.#served };
    const read = await this.#reader.routing(node, signal);
    const after = await this.#reader.hash(node, signal);
    if (after.ok && after.hash !== before.hash) return { ok: true };
    if (!read.ok) return read;
    if (!after.ok) return after;
    const learnt = await this.#learnSchemas(node, read.routing, signal);
    if (!learnt.ok) return learnt;
    this.#served = { hash: before.hash, routes: meaningOf(read.routing, this.#schemas) };
    return { ok: true, reading: this.#served };
  }

  async #learnSchemas(node: Member, { plugins = [] }: Listing, signal: AbortSignal): Promise<Outcome> {
    for (const type of new Set(plugins.map(({ name }) => String(name)))) {
      if (this.#schemas.has(type)) continue;
      const answer = await this.#reader.pluginSchema(node, type, signal);
      if (!answer.ok && answer.reason !== 'not-found') return answer;
      this.#schemas.set(type, answer.ok ? readConfigSchema(answer.body) : undefined);
    }
    return { ok: true };
  }
}
