// The shell on a hand-wound clock, around a core that does only what a test tells it to.
import { onTestFinished } from 'vitest';
import { readFlags } from '../../src/cli/flags/index.ts';
import { settingsOf } from '../../src/cli/settings.ts';
import type { Command } from '../../src/model/commands.ts';
import type { Input } from '../../src/model/inputs.ts';
import type { SavedLedger } from '../../src/model/ledger.ts';
import type { Plan } from '../../src/model/plan.ts';
import type { Scope } from '../../src/model/ports/cluster.ts';
import type { KongPort } from '../../src/model/ports/kong.ts';
import type { Request, RequestOf, RequestType, ResultOf, WatchSpec } from '../../src/model/requests.ts';
import type { Clock } from '../../src/runtime/clock.ts';
import type { CorePort } from '../../src/runtime/core-port.ts';
import { createLogger, type LogLine } from '../../src/runtime/logs/logger.ts';
import { Shell } from '../../src/runtime/shell.ts';
import { MemoryCluster } from '../../src/sandbox/cluster/index.ts';
import { until } from '../../src/sandbox/demo/until.ts';
import { Vault } from '../../src/streams/index.ts';

export const START = Date.UTC(2025, 5, 1, 12, 0, 0, 250);

export class HandClock implements Clock {
  readonly #tasks = new Set<{ time: number; task: () => void }>();
  #now = START;

  now = () => this.#now;
  soon = (task: () => void) => this.at(this.#now, task);
  at(time: number, task: () => void) {
    const entry = { time, task };
    this.#tasks.add(entry);
    return () => void this.#tasks.delete(entry);
  }

  advance(ms = 0): void {
    this.#now += ms;
    for (const entry of this.#tasks) if (entry.time <= this.#now && this.#tasks.delete(entry)) entry.task();
  }
}

export const watchOf = (scope: Scope, feeds: WatchSpec['feeds'] = 'objects'): WatchSpec => ({
  id: `${feeds}/${scope.resource}/${scope.namespace ?? ''}`,
  feeds,
  fleet: 'default',
  scope,
});

export class Rig {
  readonly cluster: MemoryCluster;
  readonly clock = new HandClock();
  readonly vault = new Vault(crypto.getRandomValues(new Uint8Array(32)));
  readonly shell: Shell;
  readonly inputs: Input[] = [];
  readonly logs: LogLine[] = [];
  readonly crashes: unknown[] = [];
  readonly plans = new Map<string, Plan>();
  readonly handles = new Set<string>();
  ledger: Required<SavedLedger> = { record: { quarantine: [], globals: [], settling: [] }, retained: [] };
  /** What the core answers with. */
  react: (input: Input) => Command[] = () => [];
  #pending: Command[] = [];
  #requests = 0;

  constructor({ cluster = new MemoryCluster(), kong = {} as Partial<KongPort> } = {}) {
    this.cluster = cluster;
    const core: Partial<CorePort> = {
      step: (input) => {
        if (input.type === 'started') return this.#pending.splice(0);
        this.inputs.push(input);
        return this.react(input);
      },
      plan: (_, build) => this.plans.get(build),
      savedLedger: () => this.ledger,
      handles: () => this.handles,
    };
    const flags = readFlags({ 'kong-admin-svc': 'kong/kong-admin', 'election-id': 'lockstep' }, {});
    this.shell = new Shell({
      settings: settingsOf(flags, { POD_NAMESPACE: 'kong' }),
      core: core as CorePort,
      cluster: cluster.port(),
      kong: kong as KongPort,
      vault: this.vault,
      clock: this.clock,
      log: createLogger({ level: 'debug', format: 'json', write: (line) => this.logs.push(JSON.parse(line)) }),
      onCrash: (error) => this.crashes.push(error),
    });
    onTestFinished(() => this.shell.close());
  }

  command(...commands: Command[]): void {
    this.#pending = commands;
    this.shell.input({ type: 'started' });
  }

  start(request: Request): string {
    const id = `request-${++this.#requests}`;
    this.command({ type: 'request', id, request });
    return id;
  }

  async ask<T extends RequestType>(request: { type: T } & RequestOf<T>): Promise<ResultOf<T>> {
    const id = this.start(request as Request);
    const { result } = await until(request.type, () => this.seen('result').find((input) => input.id === id));
    return result as ResultOf<T>;
  }

  /** Lists, then leaves a watch open. Gives the watch's request id. */
  async follow(watch: WatchSpec): Promise<string> {
    const listed = await this.ask({ type: 'list', watch });
    if (!listed.ok) throw new Error(listed.message);
    const id = this.start({ type: 'watch', watch, from: listed });
    await until('the watch to open', () => this.seen('progress').some((input) => input.id === id));
    return id;
  }

  seen<T extends Input['type']>(type: T): Extract<Input, { type: T }>[] {
    return this.inputs.filter((input) => input.type === type) as never;
  }
}
