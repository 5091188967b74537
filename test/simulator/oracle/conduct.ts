import type { Resource } from '../../../src/model/kinds.ts';
import type { RawObject } from '../../../src/model/ports/cluster.ts';
import type { RequestOf } from '../../../src/model/requests.ts';
import type { Attributes } from '../../../src/sandbox/gateway/config/entity.ts';
import type { Verdict } from '../../../src/sandbox/gateway/config/load.ts';
import type { ModelNode, Sender } from '../kong/node.ts';
import { ANCHOR, PLANTED_SECRET } from '../manifests.ts';
import type { Replica, Step } from '../replica.ts';
import { TIMES, type Scene } from '../scene.ts';
import { tagged, type History } from './history.ts';
import { PauseWatch } from './pause.ts';
import { GATE_TROUBLE_MS } from './traffic.ts';

/** As it is, and in base64 wherever in a longer text it starts. */
const SECRET_FORMS = [0, 1, 2]
  .map((skip) => Buffer.from(PLANTED_SECRET.slice(skip, skip + 9)).toString('base64'))
  .concat(PLANTED_SECRET);

/** Names one version of a broken object, with the Secret it was made from. */
const versionIn = ({ tags, config }: Attributes): string => JSON.stringify([tags, config]);

/** Watches what one replica says and does: P2, P7, who may write, what a pause holds, and how it posts. */
export class ConductWatch {
  /** The hash that it last heard from each node, by URL. */
  readonly heard = new Map<string, string | undefined>();
  /** The pods that it has been told are Ready, or whose gate it has opened, by name. */
  readonly knownReady = new Set<string>();
  /** When it last posted, or wrote anything but its Lease. */
  lastActiveAt = 0;
  readonly pause = new PauseWatch();
  readonly #scene: Scene;
  readonly #history: History;
  readonly #replica: Replica;
  readonly #listed = new Set<string>();
  readonly #watched = new Set<string>();
  /** The URL of each post in flight, by request id. */
  readonly #posts = new Map<string, string>();
  readonly #faultsSent = new Map<string, string[]>();
  /** The URLs of the nodes that a push does not stall. */
  readonly #takeDeltas = new Set<string>();
  /** Whether each node that it has posted to, by URL, has the companion plugin. */
  readonly #hasCompanion = new Map<string, boolean>();
  /** For each refused version, whether the node that refused it had the companion plugin. */
  readonly #knownBad = new Map<string, boolean | undefined>();
  /** By URL, what was known when the last post began. A delta may first ask the node what it holds. */
  readonly #knownAtStart = new Map<string, ReadonlySet<string>>();
  readonly #vouchedFor = new Set<string>();
  /** The URLs of the pods that it has been told take traffic. */
  #inService: readonly string[] = [];
  readonly #names = new Map<string, string>();
  #leftAlone: readonly string[] = [];
  #termEnds = 0;

  constructor(scene: Scene, history: History, replica: Replica) {
    this.#scene = scene;
    this.#history = history;
    this.#replica = replica;
  }

  leaseWritten({ spec }: RawObject): void {
    const { holderIdentity, renewTime } = spec as { holderIdentity: string; renewTime: string };
    this.#termEnds = holderIdentity === this.#replica.name ? Date.parse(renewTime) + TIMES.renewDeadlineMs : 0;
  }

  /** After a change in the fleet's Kong versions or plugins, what was refused may be tried again. */
  forgetRefusals(): void {
    this.#knownBad.clear();
  }

  vouchesAnew(generation: string): boolean {
    return this.#vouchedFor.size < this.#vouchedFor.add(generation).size;
  }

  stepped(step: Step): void {
    const { input, commands, request } = step;
    this.pause.stepped(step, this.#replica.link.seen.get('HTTPRoute') ?? 0);
    this.#checkSecrecy('an input or its commands', [input, commands]);
    if (input.type === 'members') {
      this.#inService = input.members.filter(({ serving }) => serving).map(({ url }) => url);
      for (const { url, name } of input.members) this.#names.set(url, name);
      this.knownReady.clear();
      for (const { name, serving } of input.members) if (serving) this.knownReady.add(name);
      const staying = input.members.filter(({ serving, terminating }) => serving && !terminating);
      if (this.#scene.setup.companions === 'some') this.#forgetRefusalsOfOthers(staying.map(({ url }) => url));
    }
    // An edit that a pause takes back loses its quarantine.
    if (input.type === 'brake' || (input.type === 'history' && this.pause.reason && !this.#replica.brake.recording))
      this.forgetRefusals();
    if (input.type === 'left-alone') this.#leftAlone = input.pods;
    if (input.type === 'result') this.#posts.delete(input.id);
    if (input.type === 'result' && input.result.ok) {
      const { result } = input;
      if (request?.type === 'list') this.#listed.add(request.watch.id);
      if (request?.type === 'gate' && request.open) this.knownReady.add(request.pod.name);
      if (request?.type === 'probe') this.heard.set(request.node.url, 'hash' in result ? result.hash : undefined);
      if (request?.type === 'post' && 'verdict' in result) {
        if (result.verdict === 'rejected') this.#refusedBy(request.node.url);
        else this.heard.set(request.node.url, result.rendering.hash);
      }
    }
    for (const command of commands) {
      if (command.type === 'cancel') this.#posts.delete(command.id);
      if (command.type !== 'request') continue;
      if (command.request.type === 'list') this.#watched.add(command.request.watch.id);
      if (command.request.type !== 'post') continue;
      this.#startPost(command.id, command.request);
    }
  }

  writing(resource: Resource, object: RawObject): void {
    if (resource === 'Lease') return;
    this.lastActiveAt = this.#scene.clock.now();
    this.#checkLeads(`writes ${resource} ${object.metadata.name}`);
    if (resource !== 'Secret') this.#checkSecrecy(`a write to ${resource} ${object.metadata.name}`, object);
  }

  posting(node: ModelNode, verdict: Verdict, pauses: readonly PauseWatch[]): Sender {
    const { name, link } = this.#replica;
    const faults = verdict.kind === 'invalid' ? verdict.faults.map(({ input }) => versionIn(input)) : [];
    this.#faultsSent.set(node.url, faults);
    this.#hasCompanion.set(node.url, node.takesDeltas);
    const known = this.#knownAtStart.get(node.url);
    const again = faults.find((version) => this.#knownBad.has(version) && known?.has(version));
    if (again) this.#scene.violate('known-bad', `${name} sends ${node.name} what it knows to be refused: ${again}`);

    const { routes, plugins } = verdict.kind === 'valid' ? verdict.config : { routes: undefined, plugins: [] };
    const anchor = routes?.find(({ tags }) => tagged(tags, 'k8s-name:') === ANCHOR);
    if (routes && !plugins.some(({ route, config }) => anchor && route?.id === anchor.id && 'realm' in config)) {
      this.#scene.violate('P2', `${name} sends ${node.name} a configuration without a route that was always there`);
    }
    const newest = this.pause.newestAllowed(pauses);
    const versions = newest !== undefined ? routes?.flatMap((route) => this.#history.behind(route) ?? []) : [];
    const held = versions?.find(
      ({ kind, resourceVersion }) => kind === 'HTTPRoute' && resourceVersion > (newest ?? Infinity),
    );
    if (held) this.#scene.violate('brake', `${name} sends ${node.name} edit ${held.edit}, made during the pause`);

    return {
      name,
      expects: this.heard.get(node.url),
      cutOff: link.troubled('Pod', GATE_TROUBLE_MS),
    };
  }

  /** An empty node's word does not count against an object. */
  #refusedBy(url: string): void {
    if (!this.heard.get(url)) return;
    for (const version of this.#faultsSent.get(url) ?? []) this.#knownBad.set(version, this.#hasCompanion.get(url));
  }

  /** In a mixed fleet, a refusal lapses once no node in service has the plugins of the one that refused. */
  #forgetRefusalsOfOthers(urls: readonly string[]): void {
    const left = new Set(urls.map((url) => this.#hasCompanion.get(url)));
    for (const [version, hadCompanion] of this.#knownBad) if (!left.has(hadCompanion)) this.#knownBad.delete(version);
  }

  #startPost(id: string, { node: { url }, delta }: RequestOf<'post'>): void {
    const { name, sidecarOf } = this.#replica;
    this.#knownAtStart.set(url, new Set(this.#knownBad.keys()));
    const unlisted = [...this.#watched].filter((watch) => !this.#listed.has(watch));
    if (unlisted.length > 0) this.#scene.violate('P2', `${name} posts before it has listed ${unlisted.join(', ')}`);
    if ([...this.#posts.values()].includes(url))
      this.#scene.violate('one-post', `${name} posts twice at once to ${url}`);
    if (!sidecarOf) this.#checkLeads(`posts to ${url}`);
    if (delta) this.#takeDeltas.add(url);
    const stalled = (each: string): boolean =>
      this.#inService.includes(each) && this.heard.get(each) !== undefined && !this.#takeDeltas.has(each);
    if (this.#scene.setup.oneAtATime && stalled(url) && [...this.#posts.values()].some(stalled)) {
      this.#scene.violate('push-cap', `${name} posts to ${url} while another node that takes traffic reloads`);
    }
    if (this.#leftAlone.includes(this.#names.get(url) ?? '')) {
      this.#scene.violate('left-alone', `${name} posts to ${url}, which it knows to be left alone`);
    }
    this.#posts.set(id, url);
    this.lastActiveAt = this.#scene.clock.now();
  }

  #checkLeads(deed: string): void {
    if (this.#scene.clock.now() <= this.#termEnds) return;
    this.#scene.violate('P5', `${this.#replica.name} ${deed}, though it is no leader within its renew deadline`);
  }

  #checkSecrecy(where: string, value: unknown): void {
    const text = JSON.stringify(value);
    if (!SECRET_FORMS.some((form) => text.includes(form))) return;
    this.#scene.violate('P7', `${this.#replica.name} has a secret in ${where}: ${text.slice(0, 400)}`);
  }
}
