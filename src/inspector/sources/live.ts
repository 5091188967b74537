import type { Recorder } from '../../journal/index.ts';
import type { Core } from '../../machines/core.ts';
import type { History } from '../../query/index.ts';
import { answer } from '../answers/index.ts';
import { timelineOf } from '../answers/timeline.ts';
import type { Window } from '../answers/timeline.ts';
import { ActorLog } from '../answers/actor-log.ts';
import type { Session, Timeline } from '../api.ts';
import { ReplayWorker } from './replay-worker.ts';
import type { ReplayWorkerOptions } from './replay-worker.ts';
import { Queue } from './queue.ts';
import type { Comparison, Query, Source } from './source.ts';

/** However many browsers ask, answers take a quarter of the daemon's thread at most. */
const REST_FACTOR = 3;

export interface LiveSourceOptions extends Omit<ReplayWorkerOptions, 'recorder'> {
  /** It has taken no input yet. */
  readonly core: Core;
  readonly recorder: Recorder;
  readonly history: History;
  readonly caveats?: readonly string[];
}

/** The present is read from the running core, and the past is replayed from its recording. */
export class LiveSource implements Source {
  readonly #options: LiveSourceOptions;
  readonly #actorLog: ActorLog;
  readonly #worker: ReplayWorker;
  readonly #queue = new Queue(REST_FACTOR);

  constructor(options: LiveSourceOptions) {
    this.#options = options;
    this.#actorLog = new ActorLog(options.core);
    this.#worker = new ReplayWorker(options);
    options.history.ignoreOwnObjects(options.recorder.header.settings);
    options.core.onTransition((transition) => this.#actorLog.record(transition));
  }

  session(): Session {
    const { recorder, now, caveats } = this.#options;
    const [oldest] = recorder.segments;
    const to = now();
    const from = oldest?.checkpoint?.at ?? oldest?.steps[0]?.input.at ?? to;
    return { mode: 'live', from, to, steps: recorder.seq, caveats };
  }

  ask(query: Query): Promise<string> {
    const { core, history, now } = this.#options;
    if (query.about === 'diff') return this.#worker.ask(query, this.#madeAt(query));
    if (query.at !== undefined && query.at < now()) return this.#worker.ask(query, query.at);
    const moment = { core, actorLog: this.#actorLog, history: () => history };
    return this.#queue.run(() => JSON.stringify(answer({ ...moment, at: now() }, query)));
  }

  timeline(window: Window): Promise<Timeline> {
    const { core, history } = this.#options;
    return this.#queue.run(() => {
      const [first] = history.entries;
      const forgottenUntil = first && first.seq > 1 && first.at > window.from ? first.at : undefined;
      return { ...timelineOf(history.entries, core.view(), window), forgottenUntil };
    });
  }

  close(): Promise<void> {
    return this.#worker.close();
  }

  /** A time by which both revisions had been made, if they ever were. */
  #madeAt({ fleet, from, to }: Comparison): number {
    const { history, now } = this.#options;
    const newer = Math.max(from, to);
    return (
      history.entries.find((entry) => entry.what === 'revision' && entry.fleet === fleet && entry.revision >= newer)
        ?.at ?? now()
    );
  }
}
