import { dequal } from 'dequal/lite';
import type { Change } from '../model/changes.ts';
import type { LookUp } from '../model/fleets.ts';
import type { ObjectKey } from '../model/keys.ts';
import type { SavedLedger } from '../model/ledger.ts';
import type { Member } from '../model/node.ts';
import type { Settings } from '../model/settings.ts';
import type { Store } from '../model/store.ts';
import type { NodeProgress } from '../model/verdict.ts';
import { Reporter } from '../status/index.ts';
import type { ReporterSnapshot } from '../status/index.ts';
import type { SyncOrder, Vetter } from './config-sync/context.ts';
import { syncMachine } from './config-sync/machine.ts';
import type { SyncMachine } from './config-sync/machine.ts';
import { Workbench } from './config-sync/workbench.ts';
import type { WorkbenchState } from './config-sync/workbench.ts';
import { addressOf } from './gateway/context.ts';
import type { GatewayReport } from './gateway/context.ts';
import { Nodes } from './gateway/nodes.ts';
import type { GatewayHost } from './gateway/nodes.ts';
import { activityOf, isEstablished, lifecycleOf, progressOf, takesTraffic } from './gateway/standing.ts';
import type { GatewaySnapshot } from './gateway/standing.ts';
import { Host } from './host.ts';
import type { HostState } from './host.ts';
import { NameResolver } from './name-resolver.ts';
import type { NameResolverState } from './name-resolver.ts';
import { SecretFetcher } from './secret-fetcher.ts';
import type { SecretFetcherState } from './secret-fetcher.ts';
import type { Switchboard } from './switchboard.ts';
import { Writes } from './writes.ts';

export interface Authority {
  readonly leading: boolean;
  readonly mayPush: boolean;
}

export interface FleetSurroundings {
  readonly board: Switchboard;
  readonly everythingListed: (fleet: string) => boolean;
  /** An object as it was, if a pause holds an edit to it. */
  readonly beforePause: LookUp;
}

export interface FleetState {
  readonly bench: WorkbenchState;
  readonly sync: HostState;
  readonly nodes: readonly { readonly member: Member; readonly host: HostState }[];
  readonly reporter: ReporterSnapshot;
  readonly secrets: SecretFetcherState;
  /** Checkpoints of earlier releases lack it. */
  readonly names?: NameResolverState;
  readonly authority: Authority;
  readonly leftAlone: readonly string[];
  readonly progress: readonly NodeProgress[];
  readonly promised: number;
}

/** One config-sync actor and its gateway actors, and the post between them. It decides nothing itself. */
export class Fleet {
  readonly name: string;
  readonly settings: Settings;
  readonly store: Store;
  readonly bench: Workbench;
  readonly sync: Host<SyncMachine>;
  readonly nodes: Nodes;
  readonly reporter: Reporter;
  readonly secrets: SecretFetcher;
  readonly #board: Switchboard;
  readonly #names: NameResolver;
  readonly #writes: Writes;
  /** Messages wait here, so that no actor is sent one in the middle of its own step. */
  readonly #mail: (() => void)[] = [];
  #authority: Authority = { leading: false, mayPush: false };
  #leftAlone: readonly string[] = [];
  #progress: readonly NodeProgress[] = [];
  #promised = 0;
  #nodesMoved = false;

  constructor(name: string, settings: Settings, { board, everythingListed, beforePause }: FleetSurroundings) {
    const bench = new Workbench(settings);
    const { store, overlay } = bench.compiler;
    this.name = name;
    this.settings = settings;
    this.store = store;
    this.bench = bench;
    this.#board = board;
    this.reporter = new Reporter(settings, (key) => store.get(key));
    this.secrets = new SecretFetcher(`${name}/secrets`, board, store, overlay.secrets, beforePause);
    this.#names = new NameResolver(`${name}/names`, board, bench.compiler);
    this.#writes = new Writes(`${name}/writes`, board, this.reporter, () => this.#mayWrite());
    this.nodes = new Nodes({
      fleet: name,
      board,
      access: {
        revisions: bench.revisions,
        promised: () => this.#promised,
        isSuperseded: (revision) => revision <= this.sync.context.superseded && revision !== this.sync.context.accepted,
      },
      maxReloading: settings.maxConcurrentPushes ?? Infinity,
      probeIntervalMs: settings.probeIntervalMs,
      onJoin: (node, at) => this.#brief(node, at),
      onStep: (node, reports, at) => this.#heardFromNode(node, reports, at),
    });
    const machine = syncMachine({
      bench,
      everythingListed: () => everythingListed(name),
      awaitsSecrets: (options) => this.secrets.awaits(options) || this.#names.awaits,
      vetter: () => this.#vetter(),
    });
    this.sync = new Host(machine, {
      name: `${name}/config-sync`,
      board,
      input: { fleet: name, vetLimit: settings.vetLimit, ledger: settings.ledger },
      onStep: (orders, at) => {
        for (const order of orders) this.#obey(order, at);
      },
    });
  }

  get loaded(): boolean {
    return !this.sync.snapshot.matches({ compiling: 'loading' });
  }

  /** Nothing while a compilation is half done, since what is derived is not saved. */
  save(): FleetState | undefined {
    const { value, context } = this.sync.snapshot;
    if (value.compiling !== 'idle' || context.dirty || context.hunt || !this.bench.compiler.graph.settled)
      return undefined;
    return {
      bench: this.bench.save(),
      sync: this.sync.save(),
      nodes: this.nodes.all.map((node) => ({ member: node.context.member, host: node.save() })),
      reporter: this.reporter.snapshot(),
      secrets: this.secrets.save(),
      names: this.#names.save(),
      authority: this.#authority,
      leftAlone: this.#leftAlone,
      progress: this.#progress,
      promised: this.#promised,
    };
  }

  restore(state: FleetState, at: number): void {
    this.bench.restore(state.bench, at);
    this.sync.restore(state.sync);
    for (const { member, host } of state.nodes) this.nodes.add(member).restore(host);
    this.reporter.restore(state.reporter);
    this.secrets.restore(state.secrets);
    if (state.names) this.#names.restore(state.names);
    this.#authority = state.authority;
    this.#leftAlone = state.leftAlone;
    this.#progress = state.progress;
    this.#promised = state.promised;
  }

  applyChanges(changes: readonly Change[], at: number): void {
    const { store, ledger } = this.bench.compiler;
    const deleted = new Set<ObjectKey>();
    for (const change of changes) {
      if (change.deleted && !store.get(change.key)) continue;
      if (change.deleted) deleted.add(change.key);
      if (change.deleted) store.set(change.key, undefined);
      else if (change.object?.kind === 'Secret') this.secrets.take(change.object);
      else if (change.object) store.set(change.key, change.object);
      this.reporter.observe(change, at);
    }
    if (deleted.size > 0) ledger.releaseAfterDeleting(deleted);
  }

  loadLedger(saved: SavedLedger, at: number): void {
    // A leader only hears its own echo, which may be out of date.
    if (this.loaded && this.#authority.leading) return;
    this.bench.load(saved, { starting: !this.loaded, sharing: !this.#authority.leading });
    this.sync.send({ type: 'changed' }, at);
  }

  setAuthority(authority: Authority, at: number): void {
    const before = this.#authority;
    this.#authority = authority;
    if (before.leading && !authority.leading) this.#writes.abandon();
    if (before.leading !== authority.leading) this.sync.send({ type: 'leadership', leading: authority.leading }, at);
    if (before.mayPush !== authority.mayPush) for (const node of this.nodes.all) this.#authorise(node, at);
  }

  leaveAlone(pods: readonly string[], at: number): void {
    this.#leftAlone = pods;
    for (const node of this.nodes.all)
      if (node.context.leftAlone !== this.#isLeftAlone(node)) this.#authorise(node, at);
  }

  /** Every node has what is wanted, and nothing is left to save or to write: no other fleet removes what this one signed. */
  get atRest(): boolean {
    const { value, context } = this.sync.snapshot;
    const unsaved = this.#authority.leading && context.ledger && context.ledgerDigest !== context.savedDigest;
    const done = (node: GatewaySnapshot): boolean =>
      lifecycleOf(node) === 'terminating' || node.context.arrivedAt === context.wanted;
    const saving = 'save-ledger' in context.requests || (unsaved && !context.ledgerError);
    const writing = this.#authority.leading && this.reporter.backlog > 0 && !this.reporter.weakness;
    return value.compiling === 'idle' && !context.pushesHeld && !saving && !writing && this.nodes.snapshots.every(done);
  }

  /** Call it once the nodes are gone. */
  close(): void {
    for (const part of ['secrets', 'names', 'writes', 'config-sync']) this.#board.disconnect(`${this.name}/${part}`);
  }

  /** Ends a step: delivers all mail, then starts whatever fetches and writes have become possible. */
  settle(at: number): void {
    const { compiling } = this.sync.snapshot.value;
    const waiting = compiling === 'loading' || compiling === 'fetching';
    if (waiting || (!this.bench.compiler.graph.settled && !this.sync.context.dirty))
      this.sync.send({ type: 'changed' }, at);
    while (this.#mail.length > 0 || this.#nodesMoved) {
      const deliver = this.#mail.shift();
      if (deliver) deliver();
      else this.#takeStock(at);
    }
    this.secrets.due(at);
    this.#names.due(at);
    this.#writes.due(at);
  }

  /** Verdicts depend on the nodes' router, so status waits for their first answer rather than flap at each start. */
  #mayWrite(): boolean {
    if (!this.sync.snapshot.hasTag('writing')) return false;
    const informed = Object.keys(this.bench.revisions.get(this.sync.context.vetted)?.plans ?? {}).length > 0;
    return (
      informed ||
      this.nodes.snapshots.every(({ context }) => context.member.terminating || (!context.facts && context.lastError))
    );
  }

  #isLeftAlone({ context: { member } }: GatewayHost): boolean {
    return this.#leftAlone.includes('fixed' in this.settings.fleet ? (this.settings.pod?.name ?? '') : member.name);
  }

  #authorise(node: GatewayHost, at: number): void {
    const leftAlone = this.#isLeftAlone(node);
    const { id } = node.context.member;
    node.send({ type: 'authority', mayPush: this.#authority.mayPush && !leftAlone, leftAlone }, at);
    if (this.sync.context.hunt?.node === id) this.sync.send({ type: 'node-lost', node: id }, at);
  }

  #brief(node: GatewayHost, at: number): void {
    const { wanted } = this.sync.context;
    this.#authorise(node, at);
    if (wanted !== undefined) node.send({ type: 'want', revision: wanted, flatten: true, again: false }, at);
  }

  #obey(order: SyncOrder, at: number): void {
    if (order.type === 'report') {
      for (const note of this.reporter.report(order.findings, order.revision, at)) this.#board.note(note);
      this.secrets.dropUnused();
      this.#nodesMoved = true;
    } else if (order.type === 'mismatch') {
      this.#mail.push(() => this.nodes.get(order.node)?.send({ type: 'mismatch', mismatch: order.mismatch }, at));
    } else if (order.type === 'offer') {
      const { revision, flatten = true, again = false } = order;
      for (const node of this.nodes.all) {
        const { id } = node.context.member;
        if (id !== (order.node ?? id) || id === order.except) continue;
        this.#mail.push(() => node.send({ type: 'want', revision, flatten, again }, at));
      }
    }
  }

  #heardFromNode(host: GatewayHost, reports: readonly GatewayReport[], at: number): void {
    const node = host.context.member.id;
    this.#nodesMoved = true;
    for (const report of reports) {
      if (report.type === 'accepted') {
        this.#mail.push(() => this.#passOnAcceptance(node, report.revision, at));
      } else if (report.type === 'stepped') {
        this.#mail.push(() => this.sync.send(report, at));
      } else if (report.type === 'rejected') {
        const { build, objections } = report;
        const signature = host.context.facts?.signature ?? '';
        const newcomer = !isEstablished(host.snapshot) && this.nodes.snapshots.some(isEstablished);
        this.#mail.push(() => this.sync.send({ type: 'rejected', node, signature, build, objections, newcomer }, at));
      } else if ('durationMs' in report.note) this.reporter.pushed(report.note, at);
    }
    if (this.sync.context.hunt?.node === node && lifecycleOf(host.snapshot) !== 'ready') {
      this.#mail.push(() => this.sync.send({ type: 'node-lost', node }, at));
    }
  }

  /** Every node says so of every revision, but only the first word is news, unless a hunt awaits it. */
  #passOnAcceptance(node: string, revision: number, at: number): void {
    const { accepted = 0, hunt } = this.sync.context;
    if (revision > accepted || hunt) this.sync.send({ type: 'accepted', node, revision }, at);
  }

  /** Passes on what the nodes add up to. */
  #takeStock(at: number): void {
    const { nodes, bench, sync } = this;
    nodes.giveTurns(at);
    const { snapshots } = nodes;
    this.#nodesMoved = false;

    const progress = snapshots.filter(takesTraffic).map(progressOf);
    if (!dequal(progress, this.#progress)) this.reporter.progress(progress, at);
    this.#progress = progress;
    if (progress.length > 0) {
      this.#promised = Math.max(this.#promised, Math.min(...progress.map(({ revision = 0 }) => revision)));
    }

    const facts = nodes.facts();
    const upgraded = bench.setSignatures(nodes.signatures());
    if (facts) bench.compiler.setFleet(facts);
    if (upgraded || (!bench.compiler.graph.settled && !sync.context.dirty)) sync.send({ type: 'changed' }, at);

    // With no other node left to serve, a newcomer's word counts after all.
    const { wanted, candidate, vetted, hunt, accepted, refusal } = sync.context;
    for (const node of wanted === undefined || snapshots.some(isEstablished) ? [] : nodes.all) {
      if (node.context.mismatch) node.send({ type: 'want', revision: wanted ?? 0, flatten: true, again: true }, at);
    }

    if (this.#mail.length > 0) return void (this.#nodesMoved = true);
    const contexts = nodes.snapshots.map(({ context }) => context);
    const builds = contexts.flatMap(({ loaded, attempt, surveyed, requests }) => [
      loaded?.build,
      attempt?.build,
      surveyed,
      requests.survey?.build,
    ]);
    const unfinished = builds.map((id) => bench.revisions.build(id)).filter((build) => build?.withheld.length);
    bench.revisions.keepOnly(
      [
        wanted,
        candidate,
        vetted,
        accepted,
        hunt?.refused,
        hunt?.trial,
        ...contexts.map((context) => context.wanted),
        ...unfinished.map((build) => build?.revision),
      ],
      new Set([refusal?.build, ...builds]),
    );
  }

  /** An idle node answers soonest. An empty one speaks for the fleet only when no other can. */
  #vetter(): Vetter | undefined {
    const { snapshots } = this.nodes;
    const established = snapshots.filter(isEstablished);
    const able = (established.length > 0 ? established : snapshots).filter(
      (snapshot) =>
        lifecycleOf(snapshot) === 'ready' && activityOf(snapshot) !== 'incompatible' && !snapshot.context.leftAlone,
    );
    const { context } = able.find((snapshot) => activityOf(snapshot) === 'serving') ?? able[0] ?? {};
    return this.#authority.mayPush && context?.facts ? { node: addressOf(context), facts: context.facts } : undefined;
  }
}
