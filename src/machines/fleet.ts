import { dequal } from 'dequal/lite';
import type { Change } from '../model/changes.ts';
import type { LookUp } from '../model/fleets.ts';
import type { ObjectKey } from '../model/keys.ts';
import type { SavedLedger } from '../model/ledger.ts';
import type { Member } from '../model/node.ts';
import type { Settings } from '../model/settings.ts';
import type { Store } from '../model/store.ts';
import { Reporter } from '../status/index.ts';
import type { ReporterSnapshot } from '../status/index.ts';
import { ActorRunner } from './actor-runner.ts';
import type { ActorState } from './actor-runner.ts';
import { NameResolver } from './compile/name-resolver.ts';
import type { NameResolverState } from './compile/name-resolver.ts';
import { SecretFetcher } from './compile/secret-fetcher.ts';
import type { SecretFetcherState } from './compile/secret-fetcher.ts';
import { CompileState } from './compile/state.ts';
import type { CompileSnapshot } from './compile/state.ts';
import type { Compiler } from './compiler.ts';
import type { SyncEvents } from './config-sync/events.ts';
import { syncMachine } from './config-sync/machine.ts';
import type { NodeOrder, SyncChildren, SyncMachine } from './config-sync/machine.ts';
import type { EffectDispatcher } from './effect-dispatcher.ts';
import type { GatewayReport } from './gateway/context.ts';
import { Nodes } from './gateway/nodes.ts';
import type { GatewayRunner } from './gateway/nodes.ts';
import { isEstablished, lifecycleOf } from './gateway/summary.ts';
import { Inbox } from './inbox.ts';
import type { InboxState } from './inbox.ts';
import { StatusWrites } from './reporting/status-writes.ts';
import { Revisions } from './revisions.ts';
import type { RevisionsState } from './revisions.ts';

export interface Authority {
  readonly leading: boolean;
  readonly mayPush: boolean;
}

export interface FleetDeps {
  readonly dispatcher: EffectDispatcher;
  readonly everythingListed: (fleet: string) => boolean;
  /** An object as it was, if a pause holds an edit to it. */
  readonly beforePause: LookUp;
}

export interface FleetState {
  readonly revisions: RevisionsState;
  readonly compile: CompileSnapshot;
  readonly sync: ActorState;
  readonly nodes: readonly { readonly member: Member; readonly actor: ActorState }[];
  readonly reporter: ReporterSnapshot;
  readonly secrets: SecretFetcherState;
  readonly names: NameResolverState;
  readonly inbox?: InboxState;
  readonly authority: Authority;
  readonly leftAlone: readonly string[];
  readonly progress: SyncEvents['nodes.progressed'];
}

/** Wires one config-sync actor to its gateway actors, and passes messages between them. */
export class Fleet {
  readonly name: string;
  readonly settings: Settings;
  readonly revisions = new Revisions();
  readonly state: CompileState;
  readonly compiler: Compiler;
  readonly store: Store;
  readonly sync: ActorRunner<SyncMachine>;
  readonly nodes: Nodes;
  readonly reporter: Reporter;
  readonly secrets: SecretFetcher;
  readonly #dispatcher: EffectDispatcher;
  readonly #inbox: Inbox;
  readonly #names: NameResolver;
  readonly #writes: StatusWrites;
  /** Messages wait here, so that no actor is sent one in the middle of its own step. */
  readonly #mail: (() => void)[] = [];
  #authority: Authority = { leading: false, mayPush: false };
  #leftAlone: readonly string[] = [];
  #progress: FleetState['progress'] = { progress: [], describing: false };
  #moved = false;

  constructor(name: string, settings: Settings, { dispatcher, everythingListed, beforePause }: FleetDeps) {
    const { revisions } = this;
    const state = new CompileState(settings, revisions);
    const { compiler } = state;
    const { store } = compiler;
    this.name = name;
    this.settings = settings;
    this.state = state;
    this.compiler = compiler;
    this.store = store;
    this.#dispatcher = dispatcher;
    this.reporter = new Reporter(
      settings,
      (key) => store.get(key),
      (key) => compiler.uses(key) || !!compiler.finding(key).verdict?.status,
    );
    this.secrets = new SecretFetcher(`${name}/secrets`, dispatcher, store, compiler.overlay.secrets, beforePause);
    this.#inbox = new Inbox({
      fleet: name,
      gateway: settings.dedicated,
      compiler,
      isLoaded: () => this.loaded,
      deliver: (changes, at) => this.sync.send({ type: 'cluster.changed', changes }, at),
    });
    dispatcher.connect(`${name}/inbox`, this.#inbox);
    this.#names = new NameResolver(`${name}/names`, dispatcher, compiler);
    this.#writes = new StatusWrites(`${name}/writes`, dispatcher, this.reporter, () =>
      this.reporting.hasTag('writesStatus'),
    );
    this.nodes = new Nodes({
      fleet: name,
      dispatcher,
      access: { revisions, rollout: () => this.rollout },
      maxReloading: settings.maxConcurrentPushes ?? Infinity,
      probeIntervalMs: settings.probeIntervalMs,
      onJoin: (node, at) => this.#welcome(node, at),
      onStep: (node, reports, at) => this.#fromNode(node, reports, at),
    });
    const machine = syncMachine({
      settings,
      state,
      revisions,
      reporter: this.reporter,
      applyChanges: (changes) => this.#store(changes),
      everythingListed: () => everythingListed(name),
      awaitsLookups: (options) => this.secrets.awaits(options) || this.#names.awaits,
      dropUnusedSecrets: () => this.secrets.dropUnused(),
      vetter: () => (this.#authority.mayPush ? this.nodes.vetter() : undefined),
      cancelStatusWrites: () => this.#writes.abandon(),
    });
    this.sync = new ActorRunner(machine, {
      name: `${name}/config-sync`,
      dispatcher,
      input: name,
      onStep: (orders, at) => {
        for (const order of orders) this.#toNodes(order, at);
      },
    });
  }

  get compile(): SyncChildren['compile'] {
    return this.#child('compile');
  }

  get rollout(): SyncChildren['rollout'] {
    return this.#child('rollout');
  }

  get reporting(): SyncChildren['reporting'] {
    return this.#child('reporting');
  }

  get loaded(): boolean {
    return this.compile.context.loaded;
  }

  /** Every node has what is wanted, and nothing is left to save or to write. No other fleet would remove this one's conditions. */
  get atRest(): boolean {
    const { leading } = this.#authority;
    const { wanted, blocker } = this.rollout.context;
    const { requests, ledgerDigest, savedDigest, ledgerError } = this.reporting.context;
    const unsaved = leading && this.settings.ledger && ledgerDigest !== savedDigest && !ledgerError;
    const writing = leading && this.reporter.backlog > 0 && !this.reporter.weakness;
    const arrived = this.nodes.snapshots.every(
      (node) => lifecycleOf(node) === 'terminating' || node.context.arrivedAt === wanted,
    );
    return this.#isIdle && !blocker && !requests['save-ledger'] && !unsaved && !writing && arrived;
  }

  /** Nothing while a compilation is half done, since what is derived is not saved. */
  save(): FleetState | undefined {
    if (!this.#isIdle || !this.compiler.graph.upToDate) return undefined;
    return {
      revisions: this.revisions.save(),
      compile: this.state.save(),
      sync: this.sync.save(),
      nodes: this.nodes.all.map((node) => ({ member: node.context.member, actor: node.save() })),
      reporter: this.reporter.snapshot(),
      secrets: this.secrets.save(),
      names: this.#names.save(),
      inbox: this.#inbox.save(),
      authority: this.#authority,
      leftAlone: this.#leftAlone,
      progress: this.#progress,
    };
  }

  restore(state: FleetState, at: number): void {
    this.revisions.restore(state.revisions);
    this.state.restore(state.compile, at);
    this.sync.restore(state.sync);
    for (const { member, actor } of state.nodes) this.nodes.add(member).restore(actor);
    this.reporter.restore(state.reporter);
    this.secrets.restore(state.secrets);
    this.#names.restore(state.names);
    if (state.inbox) this.#inbox.restore(state.inbox);
    this.#authority = state.authority;
    this.#leftAlone = state.leftAlone;
    this.#progress = state.progress;
  }

  /** Drops the deletions and status changes of objects that this fleet does not have. */
  applyChanges(all: readonly Change[], at: number): void {
    const added = new Set<ObjectKey>();
    const has = (key: ObjectKey): unknown =>
      added.has(key) || this.#inbox.has(key) || this.store.get(key) || this.reporter.stored(key);
    const changes = all.filter((change) =>
      !change.deleted && (change.object ?? change.paused) ? added.add(change.key) : has(change.key),
    );
    this.#inbox.add(changes, at);
  }

  /** Everything here that may hold a handle. */
  holders(): unknown[] {
    return [...this.state.holders(), ...this.#inbox.save().changes];
  }

  loadLedger(saved: SavedLedger, at: number): void {
    this.sync.send({ type: 'cluster.ledger', saved }, at);
  }

  setAuthority(authority: Authority, at: number): void {
    const before = this.#authority;
    this.#authority = authority;
    if (before.leading !== authority.leading)
      this.sync.send({ type: authority.leading ? 'leadership.gained' : 'leadership.lost' }, at);
    if (before.mayPush !== authority.mayPush) for (const node of this.nodes.all) this.#authorise(node, at);
  }

  leaveAlone(pods: readonly string[], at: number): void {
    this.#leftAlone = pods;
    for (const node of this.nodes.all)
      if (node.context.leftAlone !== this.#isLeftAlone(node)) this.#authorise(node, at);
  }

  /** Call it once the nodes are gone. */
  close(): void {
    this.sync.close();
    for (const part of ['inbox', 'secrets', 'names', 'writes']) this.#dispatcher.disconnect(`${this.name}/${part}`);
  }

  /** Delivers all mail, then starts whatever fetches and writes have become possible. */
  endStep(at: number): void {
    const awaitsLookups = this.compile.matches('loading') || this.compile.matches('fetching');
    if (awaitsLookups || this.#hasUncompiled) this.sync.send({ type: 'cluster.touched' }, at);
    while (this.#mail.length > 0 || this.#moved) {
      const deliver = this.#mail.shift();
      if (deliver) deliver();
      else this.#summariseNodes(at);
    }
    this.secrets.due(at);
    this.#names.due(at);
    this.#writes.due(at);
  }

  #child<K extends keyof SyncChildren>(id: K): SyncChildren[K] {
    return this.sync.snapshot.children[id]?.getSnapshot() as SyncChildren[K];
  }

  get #isIdle(): boolean {
    return this.compile.matches('idle') && this.rollout.matches({ intake: 'idle' }) && !this.rollout.context.search;
  }

  get #hasUncompiled(): boolean {
    return !this.compiler.graph.upToDate && !this.compile.context.dirty;
  }

  #store(changes: readonly Change[]): void {
    for (const change of changes) {
      if (change.deleted) this.store.set(change.key, undefined);
      else if (change.object?.kind === 'Secret') this.secrets.take(change.object);
      else if (change.object) this.store.set(change.key, change.object);
    }
    this.compiler.ledger.releaseAfter(changes);
  }

  #isLeftAlone({ context: { member } }: GatewayRunner): boolean {
    return this.#leftAlone.includes('fixed' in this.settings.fleet ? (this.settings.pod?.name ?? '') : member.name);
  }

  #authorise(node: GatewayRunner, at: number): void {
    const leftAlone = this.#isLeftAlone(node);
    const { id } = node.context.member;
    node.send({ type: 'authority', mayPush: this.#authority.mayPush && !leftAlone, leftAlone }, at);
    if (this.rollout.context.search?.node === id) this.sync.send({ type: 'node.lost', node: id }, at);
  }

  #welcome(node: GatewayRunner, at: number): void {
    const { wanted } = this.rollout.context;
    this.#authorise(node, at);
    if (wanted !== undefined) node.send({ type: 'want', revision: wanted }, at);
  }

  #toNodes(order: NodeOrder, at: number): void {
    this.#moved = true;
    const send = (id: string | undefined, event: Parameters<GatewayRunner['send']>[0]): void => {
      for (const node of this.nodes.all)
        if (node.context.member.id === (id ?? node.context.member.id)) this.#mail.push(() => node.send(event, at));
    };
    if (order.type === 'rollout.offer') send(order.node, { ...order, type: 'want' });
    if (order.type === 'rollout.endpoints') send(undefined, { type: 'endpoints' });
    if (order.type === 'rollout.incompatible') send(order.node, { type: 'mismatch', mismatch: order.mismatch });
  }

  #fromNode(actor: GatewayRunner, reports: readonly GatewayReport[], at: number): void {
    const { context, snapshot } = actor;
    const node = context.member.id;
    const send = (event: Parameters<typeof this.sync.send>[0]): number =>
      this.#mail.push(() => this.sync.send(event, at));
    this.#moved = true;
    for (const report of reports) {
      if (report.type === 'accepted') {
        // Every node reports every revision. Only the first report is forwarded, except during a search.
        const { accepted = 0, search } = this.rollout.context;
        if (report.revision > accepted || search) send({ type: 'node.accepted', node, revision: report.revision });
      } else if (report.type === 'surveyed') {
        // It may have upstreams that no route names any more.
        send({ type: 'cluster.touched' });
      } else if (report.type === 'stepped') {
        send({ type: 'node.stepped', build: report.build });
      } else if (report.type === 'rejected') {
        const newcomer = !isEstablished(snapshot) && this.nodes.snapshots.some(isEstablished);
        send({ ...report, type: 'node.rejected', node, signature: context.facts?.signature ?? '', newcomer });
      } else if ('durationMs' in report.note) send({ type: 'nodes.pushed', note: report.note });
    }
    if (this.rollout.context.search?.node === node && lifecycleOf(snapshot) !== 'ready')
      send({ type: 'node.lost', node });
    if (snapshot.hasTag('reporting')) this.#mail.push(() => actor.send({ type: 'heard' }, at));
  }

  /** Tells config sync what the nodes add up to. */
  #summariseNodes(at: number): void {
    const { nodes, sync } = this;
    nodes.giveTurns(at);
    this.#moved = false;

    const progress = nodes.progress();
    if (!dequal(progress, this.#progress)) sync.send({ type: 'nodes.progressed', ...progress }, at);
    this.#progress = progress;

    const facts = nodes.facts();
    const upgraded = this.state.saved.setSignatures(nodes.signatures());
    if (facts) this.compiler.setFleet(facts);
    if (upgraded || this.#hasUncompiled) sync.send({ type: 'cluster.touched' }, at);
    if (this.#mail.length === 0 && this.rollout.context.wanted !== undefined)
      for (const node of nodes.stranded()) sync.send({ type: 'node.stranded', node }, at);

    if (this.#mail.length > 0) this.#moved = true;
    else this.#forgetUnusedRevisions();
  }

  #forgetUnusedRevisions(): void {
    const { wanted, vetted, accepted, acceptedInFull, search, rejection } = this.rollout.context;
    const contexts = this.nodes.snapshots.map(({ context }) => context);
    const builds = contexts.flatMap(({ loaded, attempt, surveyed, requests }) => [
      loaded?.build,
      attempt?.build,
      surveyed?.build,
      requests.survey?.build,
    ]);
    const unfinished = builds.map((id) => this.revisions.build(id)).filter((build) => build?.withheld.length);
    const ofNodes = [...contexts.map((context) => context.wanted), ...unfinished.map((build) => build?.revision)];
    this.revisions.keepOnly(
      [wanted, vetted?.revision, accepted, acceptedInFull, search?.refused, search?.trial, ...ofNodes],
      new Set([rejection?.build, ...builds]),
    );
  }
}
