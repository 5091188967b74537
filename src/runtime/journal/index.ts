import type { Logger } from 'pino';
import { Counter, Gauge } from 'prom-client';
import type { Registry } from 'prom-client';
import type { Routes } from '../../adapters/http/index.ts';
import { journalFolder, journalRoutes } from '../../adapters/journal/index.ts';
import { Recorder, type Closing } from '../../journal/index.ts';
import type { Core } from '../../machines/core.ts';
import type { Command } from '../../model/commands.ts';
import type { Input } from '../../model/inputs.ts';
import type { Settings } from '../../model/settings.ts';
import { explain, History, parseObjectKey } from '../../query/index.ts';
import type { Clock } from '../clock.ts';
import { BUILD } from './build.ts';
import { DiskWriter } from './disk-writer.ts';

export interface JournalOptions {
  readonly memoryBytes?: number;
  /** Without it, the journal is kept in memory only. */
  readonly disk?: { readonly path: string; readonly bytes: number };
}

export interface JournalDeps {
  readonly settings: Settings;
  readonly core: Core;
  readonly clock: Clock;
  readonly log: Logger;
  readonly registry: Registry;
}

const WARNING_PERIOD_MS = 600_000;

/** The daemon's journal: the recorder, the history, the copy on disk, and their routes and metrics. */
export class LiveJournal {
  readonly recorder: Recorder;
  readonly history = new History();
  readonly routes: Routes;
  readonly #writer: DiskWriter | undefined;

  constructor({ settings, core, clock, log, registry }: JournalDeps, { memoryBytes, disk }: JournalOptions = {}) {
    const recorder = new Recorder({ settings, core, build: BUILD, limits: memoryBytes ? { bytes: memoryBytes } : {} });
    this.recorder = recorder;
    this.routes = journalRoutes({
      download: () => ({ name: `journal-${recorder.header.run}-${recorder.seq}.jsonl`, chunks: recorder.export() }),
      parseKey: parseObjectKey,
      explain: (key) => explain(core, this.history, key),
    });

    const named = (name: string, help: string) => ({ name: `lockstep_journal_${name}`, help, registers: [registry] });
    const gauge = (name: string, help: string, read: () => number): void => {
      const metric: Gauge = new Gauge({ ...named(name, help), collect: () => metric.set(read()) });
    };
    gauge('memory_bytes', 'An estimate of the memory that the journal keeps alive.', () => recorder.bytes);
    gauge('unwritten_steps', 'Steps that have yet to reach --journal-dir.', () => this.#writer?.lag ?? 0);
    const errors = new Counter(named('write_errors_total', 'Failed writes to --journal-dir.'));
    const lost = new Counter(named('lost_steps_total', 'Steps that left memory before they reached --journal-dir.'));

    let quietUntil = 0;
    const warn = (message: string): void => log.warn({ logger: 'journal' }, message);
    this.#writer =
      disk &&
      new DiskWriter({
        recorder,
        clock,
        folder: journalFolder(disk.path),
        bytes: disk.bytes,
        onError(message) {
          errors.inc();
          if (clock.now() < quietUntil) return;
          quietUntil = clock.now() + WARNING_PERIOD_MS;
          warn(`Cannot write the journal to ${disk.path}, and will keep trying: ${message}`);
        },
        onGap({ from, to, why }) {
          lost.inc(to - from + 1);
          warn(`Steps ${from} to ${to} are missing from ${disk.path}: ${why}`);
        },
      });
  }

  observe(input: Input, commands: readonly Command[]): void {
    this.history.observe(this.recorder.record(input, commands), input, commands);
    this.#writer?.wake();
  }

  async close(why: Closing): Promise<void> {
    await this.#writer?.close(why);
  }
}
