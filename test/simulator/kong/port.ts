import { withoutMarker } from '../../../src/adapters/kong/marker.ts';
import { DeltaSender, type Call } from '../../../src/adapters/kong/deltas.ts';
import { readNodeFacts, withCompanion } from '../../../src/adapters/kong/node-facts.ts';
import { configErrors, schemaErrors } from '../../../src/adapters/kong/errors.ts';
import { entitiesOf, filled, Renderer } from '../../../src/adapters/kong/render.ts';
import { COMPANION, PROTOCOL, type Delta } from '../../../src/model/companion.ts';
import { digestOf } from '../../../src/model/digest.ts';
import { failure, type Failure, type Outcome } from '../../../src/model/failure.ts';
import type { NodeFacts } from '../../../src/model/node.ts';
import { BUILDING_BLOCKS } from '../../../src/model/plan.ts';
import type { KongPort, Listing, NodeAddress, KongError } from '../../../src/model/ports/kong.ts';
import type { Unsealer } from '../../../src/model/sealed.ts';
import { configRejection, deltaRejection, schemaViolation } from '../../../src/sandbox/gateway/admin/rejections.ts';
import type { Attributes } from '../../../src/sandbox/gateway/config/entity.ts';
import { documentOf, holdingsOf, inventoryOf, withChanges } from '../../../src/sandbox/gateway/config/holdings.ts';
import type { Holdings } from '../../../src/sandbox/gateway/config/holdings.ts';
import type { Verdict } from '../../../src/sandbox/gateway/config/load.ts';
import type { Config } from '../../../src/sandbox/gateway/config/schemas.ts';
import { json, type Reply } from '../../../src/sandbox/gateway/http.ts';
import { EMPTY_HASH } from '../../../src/sandbox/gateway/node.ts';
import { TIMES, type Scene } from '../scene.ts';
import type { Load, ModelNode } from './node.ts';
import { judgeEntity } from './validation.ts';

export interface Wiring {
  readonly unsealer: Unsealer;
  readonly nodeAt: (url: string) => ModelNode | undefined;
  readonly judge: (node: ModelNode, hash: string, text: string) => Verdict;
  /** Hears of each post as it leaves. */
  readonly posting: (node: ModelNode, verdict: Verdict) => Pick<Load, 'sender' | 'basis'>;
}

const MARKER_POLL_MS = 40;
const REFUSED = failure('unreachable', 'the connection was refused');

export function factsOf(node: ModelNode, { setup }: Scene): Outcome<{ readonly facts: NodeFacts }> {
  const plugins = [...BUILDING_BLOCKS, ...(node.takesDeltas ? [COMPANION] : [])];
  const read = readNodeFacts({
    version: '3.9.3',
    plugins: { available_on_server: Object.fromEntries(plugins.map((name) => [name, {}])) },
    configuration: {
      database: 'off',
      router_flavor: node.flavor,
      untrusted_lua: setup.lua ? 'sandbox' : 'off',
      nginx_worker_processes: setup.workers,
      proxy_listeners: [
        { ip: '127.0.0.1', port: 80 },
        { ip: '127.0.0.1', port: 443, ssl: true },
      ],
    },
  });
  const about = { protocol: PROTOCOL, filters: setup.lua };
  return read.ok && node.takesDeltas ? { ok: true, facts: withCompanion(read.facts, about) } : read;
}

function replyOf({ status, body }: Reply) {
  return { ok: true, reply: { status, headers: {}, json: JSON.parse(body) as unknown } } as const;
}

const holdingsIn = ({ holdings, config }: Load): Holdings => holdings ?? holdingsOf(config);

function surveyOf(config: Config, known: ReadonlySet<string>) {
  const { routes, services, plugins, upstreams, targets, consumers, acls } = config;
  const holders = config.keyauth_credentials.map(({ consumer }) => ({ consumer }));
  const unknown = targets.filter(({ upstream }) => !known.has(upstream.id));
  const listing = {
    routes,
    services,
    plugins,
    upstreams,
    targets: unknown,
    consumers,
    acls,
    keyauth_credentials: holders,
  };
  return withoutMarker(JSON.parse(JSON.stringify(listing)) as Listing);
}

/** One replica's way to the model nodes. As with Kong, a call that has left takes effect whoever still waits for it. */
export function modelKong(scene: Scene, { unsealer, nodeAt, judge, posting }: Wiring): KongPort {
  const { clock, dice } = scene;
  const renderer = new Renderer(unsealer);
  const deltas = new DeltaSender(renderer, unsealer);

  function call<T>(
    { url }: NodeAddress,
    serve: (node: ModelNode) => T,
    { timeoutMs = TIMES.probeTimeoutMs, workMs = 0, answerMs = 0 }: Record<string, number> = {},
  ): Promise<T | Failure> {
    const node = nodeAt(url);
    if (!node?.running) return clock.sleep(1).then(() => REFUSED);
    const { life } = node;
    return new Promise((resolve) => {
      const cancel = clock.after(timeoutMs, () => resolve(failure('timeout', `no answer within ${timeoutMs} ms`)));
      const arrive = (): void => {
        if (clock.now() < node.hungUntil) return void clock.at(node.hungUntil + dice.between(0, 50), arrive);
        const answer = node.life === life ? serve(node) : failure('interrupted', 'the connection was reset');
        clock.after(answerMs + dice.between(1, 4), () => {
          cancel();
          resolve(answer);
        });
      };
      clock.after(workMs + dice.between(1, 4), arrive);
    });
  }

  /** A delta is judged as it leaves, by the load that it names as its base, and applies only if the node has that. */
  function sendDelta(address: NodeAddress, { base, hash, changes }: Delta): ReturnType<Call> {
    const node = nodeAt(address.url);
    if (!node?.running) return Promise.resolve(REFUSED);
    const from = [node.stored, ...node.earlier].find((load) => (load.hash ?? EMPTY_HASH) === base);
    const holdings = withChanges(from ? holdingsIn(from) : [], changes);
    const text = JSON.stringify(documentOf(holdings));
    const verdict = from && judge(node, digestOf(text), text);
    const origin = verdict && posting(node, verdict);
    const workMs = node.nextPostDelayMs;
    node.nextPostDelayMs = 0;
    node.lastPostLandsAt = Math.max(node.lastPostLandsAt, clock.now() + workMs);

    const serve = (): Reply => {
      if (node.reloading) return json(429, {});
      if (node.stored.hash === hash) return json(200, {});
      if (!verdict || (node.stored.hash ?? EMPTY_HASH) !== base) return json(409, {});
      if (verdict.kind !== 'valid') return deltaRejection(verdict.kind === 'invalid' ? verdict.faults : []);
      node.store({ config: verdict.config, hash, holdings, ...origin });
      return json(200, {});
    };
    return call(address, () => replyOf(serve()), { timeoutMs: TIMES.postTimeoutMs, workMs });
  }

  return {
    delta(address, plan, options, signal) {
      const list = ({ stored }: ModelNode) =>
        replyOf(json(200, inventoryOf(holdingsIn(stored), stored.hash ?? EMPTY_HASH)));
      const toNode: Call = async (_, body) => {
        if (signal.aborted) return failure('interrupted', 'the call was abandoned');
        return body === undefined ? call(address, list) : sendDelta(address, JSON.parse(body) as Delta);
      };
      return deltas.send(toNode, plan, options);
    },

    status: (address) => call(address, ({ stored: { hash } }) => ({ ok: true, ...(hash && { hash }) })),
    describe: (address) => call(address, (node) => factsOf(node, scene)),
    survey: (address, known) => call(address, ({ stored }) => ({ ok: true, ...surveyOf(stored.config, known) })),
    render: (plan) => renderer.renderingOf(plan),

    vet: (address, entities) =>
      call(address, ({ flavor }) => {
        const objections = entities.flatMap((entity): KongError[] => {
          const alone = { ...entity.body, service: undefined, route: undefined, consumer: undefined };
          const input = filled(alone, (sealed) => unsealer.open(sealed)) as Attributes;
          const problems = judgeEntity(entity.section === 'routes' ? 'routes' : 'plugins', input, flavor);
          return problems.length > 0 ? schemaErrors(JSON.parse(schemaViolation(problems).body), entity, unsealer) : [];
        });
        return { ok: true, objections };
      }),

    async post(address, plan, { flatten }) {
      const payload = renderer.payloadOf(plan);
      const rendering = payload.rendering();
      const { hash } = rendering;
      const node = nodeAt(address.url);
      if (!node?.running) return { ...REFUSED, rendering };
      if (node.takesDeltas) scene.violate('P8', `${node.name} takes deltas, and is sent a whole configuration`);
      const verdict = judge(node, hash, Buffer.concat(payload.chunks).toString());
      const origin = posting(node, verdict);
      const workMs = node.loadMs * 0.8 + node.nextPostDelayMs;
      node.nextPostDelayMs = 0;
      node.lastPostLandsAt = Math.max(node.lastPostLandsAt, clock.now() + workMs);

      const serve = () => {
        if (node.stored.hash === hash) return { ok: true, verdict: 'unchanged' } as const;
        if (verdict.kind === 'valid') {
          node.store({ config: verdict.config, hash, ...origin });
          return { ok: true, verdict: 'loaded' } as const;
        }
        const reply = verdict.kind === 'invalid' ? configRejection(verdict.faults, {}, flatten) : undefined;
        const objections = reply ? configErrors(JSON.parse(reply.body), entitiesOf(plan), unsealer) : [];
        return { ok: true, verdict: 'rejected', status: reply?.status ?? 500, objections } as const;
      };
      const times = { timeoutMs: TIMES.postTimeoutMs, workMs, answerMs: node.loadMs * 0.2 };
      return { ...(await call(address, serve, times)), rendering };
    },

    async confirm({ url }, { marker, assumeServingMs, patienceMs }, signal) {
      const shows = ({ plugins }: Config): boolean => plugins.some(({ config }) => config['message'] === marker);
      const outOfPatience = clock.now() + patienceMs;
      let giveUpAt = clock.now() + assumeServingMs;
      for (let pauseMs = MARKER_POLL_MS; !signal.aborted && clock.now() < giveUpAt; pauseMs *= 1.1) {
        await clock.sleep(Math.min(pauseMs, giveUpAt - clock.now()));
        const node = nodeAt(url);
        if (!node?.running || !node.markerReadable) continue;
        if (node.workers.every(({ loaded }) => shows(loaded))) return { confirmed: true };
        giveUpAt = Math.min(outOfPatience, clock.now() + assumeServingMs);
      }
      return { confirmed: false, why: 'the proxy port does not show the marker' };
    },

    useTls() {},
    close() {},
  };
}
