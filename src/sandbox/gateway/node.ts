import { randomInt, randomUUID } from 'node:crypto';
import { holdingsOf, type Holdings } from './config/holdings.ts';
import { emptyConfig, type Config } from './config/schemas.ts';
import type { Cost, Listener, Settings } from './options.ts';
import { indexPlugins, type PluginIndex } from './plugins/instances.ts';
import { buildBalancers, type Balancer } from './proxy/balancer.ts';
import { buildRouter, type Router } from './router.ts';

export const EMPTY_HASH = '0'.repeat(32);

const POSTS_KEPT = 1000;

export interface Post {
  outcome: 'accepted' | 'unchanged' | 'rejected';
  status: number;
  /** MD5 and length of the body, unless it was too large to read. */
  hash?: string;
  bytes?: number;
  /** When it was decided, in milliseconds since the epoch. */
  at: number;
}

export type Counters = Record<Post['outcome'] | 'deltas' | 'adminRequests' | 'proxyRequests', number>;

/** A config made ready to serve. */
export interface Build {
  config: Config;
  router: Router;
  plugins: PluginIndex;
  balancers: Map<string, Balancer>;
}

export interface Worker {
  pid: number;
  /** Runs ahead of `build` during a rebuild. */
  router: Router;
  build: Build;
}

export const duration = ({ baseMs, perEntityMs }: Cost, entities: number): number => baseMs + perEntityMs * entities;

/** What a gateway holds, and how its workers catch up with it. */
export class GatewayNode {
  readonly settings: Settings;
  /** With the ports they got. */
  readonly listeners: Listener[] = [];
  readonly posts: Post[] = [];
  readonly counters: Counters = {
    accepted: 0,
    unchanged: 0,
    rejected: 0,
    deltas: 0,
    adminRequests: 0,
    proxyRequests: 0,
  };
  readonly workers: Worker[];
  /** Counts by limit, kept across configs. */
  readonly rateLimits = new Map<string, { window: string; count: number }>();
  /** The changes of a delta that were sent ahead, by name. */
  readonly parts = new Map<string, Holdings>();
  holdings: Holdings = [];
  id = randomUUID();
  hash = EMPTY_HASH;
  stored: Build;
  adminResumed: Promise<void> = Promise.resolve();
  failure?: { when: (config: Config) => boolean; status: 400 | 500 };
  readonly #timers = new Set<NodeJS.Timeout>();

  constructor(settings: Settings) {
    this.settings = settings;
    const build = this.#build(emptyConfig());
    const firstPid = randomInt(1000, 30_000);
    this.stored = build;
    this.workers = Array.from({ length: settings.workers }, (_, i) => ({
      pid: firstPid + i,
      router: build.router,
      build,
    }));
  }

  store(config: Config, hash: string, holdings = holdingsOf(config)): void {
    this.stored = this.#build(config);
    this.holdings = holdings;
    this.hash = hash;
  }

  /** Each step uses the config stored at that moment, which may be newer than the one that started the rebuild. */
  rebuild(ms: number): void {
    for (const [index, worker] of this.workers.entries()) {
      const lag = (ms / 2) * (index / Math.max(1, this.workers.length - 1));
      // Only the traditional router is built aside; the others are edited while they serve.
      if (this.settings.routerFlavor !== 'traditional') {
        this.#after(lag + ms / 2, () => (worker.router = this.stored.router));
      }
      this.#after(lag + ms, () => Object.assign(worker, { router: this.stored.router, build: this.stored }));
    }
  }

  /** Never ends if the node stops first. */
  pause(ms: number): Promise<void> {
    return new Promise((resolve) => this.#after(ms, resolve));
  }

  logPost(status: number, hash?: string, bytes?: number): void {
    const outcome = status === 201 ? 'accepted' : status === 304 ? 'unchanged' : 'rejected';
    this.counters[outcome]++;
    if (this.posts.push({ outcome, status, hash, bytes, at: Date.now() }) > POSTS_KEPT) this.posts.shift();
  }

  /** Drops the loads and rebuilds under way. */
  stop(): void {
    for (const timer of this.#timers) clearTimeout(timer);
    this.#timers.clear();
  }

  wipe(): void {
    this.stop();
    this.id = randomUUID();
    this.rateLimits.clear();
    this.store(emptyConfig(), EMPTY_HASH);
    this.rebuild(0);
    for (const worker of this.workers) worker.pid += this.workers.length;
  }

  #build(config: Config): Build {
    const router = buildRouter(config, this.settings.routerFlavor);
    return { config, router, plugins: indexPlugins(config.plugins), balancers: buildBalancers(config) };
  }

  #after(ms: number, step: () => void): void {
    if (ms === 0) return step();
    const timer = setTimeout(() => {
      this.#timers.delete(timer);
      step();
    }, ms);
    this.#timers.add(timer);
  }
}
