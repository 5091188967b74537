import type { Profile } from '../../src/model/plan.ts';
import { MemoryCluster } from '../../src/sandbox/cluster/index.ts';
import { ROUTER_FLAVORS } from '../../src/sandbox/gateway/options.ts';
import { makeCertificate, type KeyPair } from '../support/certificates.ts';
import { START, VirtualClock } from './clock.ts';
import { Dice } from './dice.ts';
import { TLS_HOST } from './manifests.ts';
import { probesFor, type Probe } from './probes.ts';

const newKeyPair = (): Promise<KeyPair> => makeCertificate({ names: [TLS_HOST], notAfter: new Date('2099-01-01') });
const KEY_PAIRS = [await newKeyPair(), await newKeyPair()];

export const spellTime = (at: number): string => ((at - START) / 1000).toFixed(3).padStart(8);

export const TIMES = {
  probeIntervalMs: 2000,
  probeTimeoutMs: 1000,
  postTimeoutMs: 3000,
  settleMs: 2500,
  leaseMs: 6000,
  renewDeadlineMs: 4500,
  retryMs: 2000,
} as const;

/** How the installation is set up. The seed decides it. */
export interface Setup {
  readonly mode: 'discovery' | 'sidecar';
  readonly replicas: number;
  readonly flavor: Profile['flavor'];
  readonly lua: boolean;
  /** Which nodes have the companion plugin. */
  readonly companions: 'none' | 'some' | 'all';
  readonly workers: number;
  readonly gated: boolean;
  readonly fallback: 'retain' | 'exclude';
  readonly vetLimit: number;
  /** Whether an open route takes every request that no other does. */
  readonly catchAll: boolean;
  /** Whether operators pause and roll back objects, and leave single pods alone. */
  readonly brake: boolean;
  /** `--max-concurrent-pushes=1`. */
  readonly oneAtATime: boolean;
  /** What the tenants use. Leaving some out lets the rest meet more often. */
  readonly namespaces: number;
  readonly ingresses: boolean;
  readonly narrowMatches: boolean;
  readonly consumers: boolean;
  readonly tls: boolean;
}

export interface Violation {
  readonly promise: string;
  readonly what: string;
  /** More on the request concerned, if there is one. */
  readonly account?: readonly string[];
}

/** What every part of one run shares. */
export class Scene {
  readonly clock = new VirtualClock();
  readonly cluster = new MemoryCluster({ now: () => this.clock.now(), pageSize: 3 });
  readonly dice: Dice;
  readonly setup: Setup;
  readonly probes: readonly Probe[];
  readonly keyPairs: readonly KeyPair[];
  /** Of every node so far. */
  readonly flavors = new Set<Profile['flavor']>();
  /** The first one, which ends the run. */
  violation: Violation | undefined;
  readonly #lines: { at: number; who: string; what: string | (() => string) }[] = [];

  constructor(seed: number, given: Partial<Setup> = {}) {
    const dice = new Dice(seed);
    this.dice = dice;
    this.setup = {
      mode: dice.chance(0.8) ? 'discovery' : 'sidecar',
      replicas: dice.chance(0.35) ? 2 : 1,
      flavor: dice.pick(ROUTER_FLAVORS),
      lua: dice.chance(0.5),
      companions: seed % 10 === 3 ? 'all' : seed % 10 === 6 ? 'some' : 'none',
      workers: dice.between(1, 2),
      gated: dice.chance(0.85),
      fallback: dice.chance(0.8) ? 'retain' : 'exclude',
      vetLimit: dice.pick([0, 16]),
      catchAll: dice.chance(0.5),
      brake: dice.chance(0.2),
      oneAtATime: dice.chance(0.25),
      namespaces: dice.between(1, 2),
      ingresses: dice.chance(0.6),
      narrowMatches: dice.chance(0.5),
      consumers: dice.chance(0.3),
      tls: dice.chance(0.25),
      ...given,
    };
    this.probes = probesFor(this.setup.tls);
    this.keyPairs = this.setup.tls ? KEY_PAIRS : [];
  }

  /** Most transcripts are never read, so costly wording can be left for later. */
  tell(who: string, what: string | (() => string)): void {
    if (!this.violation) this.#lines.push({ at: this.clock.now(), who, what });
  }

  violate(promise: string, what: string, account?: readonly string[]): void {
    this.tell('oracle', `${promise}: ${what}`);
    this.violation ??= { promise, what, account };
  }

  crash(who: string, error: unknown): void {
    this.violate('crash', `${who}: ${error instanceof Error ? error.stack : String(error)}`);
  }

  pass(ms: number): Promise<void> {
    return this.clock.advance(ms, () => this.violation !== undefined);
  }

  transcript(): string[] {
    return this.#lines.map(
      ({ at, who, what }) => `${spellTime(at)} ${who.padEnd(10)} ${typeof what === 'string' ? what : what()}`,
    );
  }
}
