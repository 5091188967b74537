import { OutOfReach, Replayer } from '../../journal/index.ts';
import type { Point, Recording } from '../../journal/index.ts';
import type { Core } from '../../machines/core.ts';
import type { Revision } from '../../model/revision.ts';
import { diffPlans, History } from '../../query/index.ts';
import { answer } from '../answers/index.ts';
import type { Moment } from '../answers/index.ts';
import { firstOf } from '../answers/listing.ts';
import { HttpError } from '../http-error.ts';
import { timelineOf } from '../answers/timeline.ts';
import type { FleetSnapshot, Window } from '../answers/timeline.ts';
import { ActorLog } from '../answers/actor-log.ts';
import type { Diff, Session, Timeline } from '../api.ts';
import type { Comparison, Query, Source } from './source.ts';

const CHANGES_LISTED = 300;

interface Position {
  readonly core: Core;
  readonly actorLog: ActorLog;
  readonly seq: number;
}

/** Answers by replaying a recording. That can take seconds, so a daemon keeps it off its own thread. */
export class ReplaySource implements Source {
  readonly #replayer: Replayer;
  readonly #history: History;
  readonly #session: Session;
  #position: Position | undefined;
  #start: FleetSnapshot | undefined;

  constructor(recording: Recording, caveats?: readonly string[]) {
    const { header, steps, checkpoints } = recording;
    const from = (steps[0]?.seq === 1 ? steps[0].input.at : checkpoints[0]?.at) ?? header.startedAt;
    const to = Math.max(from, steps.at(-1)?.input.at ?? 0, checkpoints.at(-1)?.at ?? 0);
    this.#session = { mode: 'replay', from, to, steps: steps.length, caveats };
    this.#history = History.of(recording);
    this.#replayer = new Replayer(recording, (each) => this.#position?.actorLog.record(each));
  }

  session(): Session {
    return this.#session;
  }

  /** The core at a time, for reading only, and until the next question. */
  momentAt(at = this.#session.to): Moment {
    const { from, to } = this.#session;
    if (at < from) throw new HttpError(404, `The journal goes back only to ${new Date(from).toISOString()}.`);
    const { core, actorLog, seq } = this.#goTo({ at });
    return { at: Math.min(at, to), core, actorLog, history: () => History.of(this.#replayer.recording, seq) };
  }

  async ask(query: Query): Promise<string> {
    return JSON.stringify(query.about === 'diff' ? this.#diff(query) : answer(this.momentAt(query.at), query));
  }

  async timeline(window: Window): Promise<Timeline> {
    return timelineOf(this.#history.entries, (this.#start ??= this.#firstSnapshot()), window);
  }

  async close(): Promise<void> {
    this.#position = undefined;
  }

  /** The events need no core, so they are shown even where this build cannot replay the journal's start. */
  #firstSnapshot(): FleetSnapshot {
    const at = this.#session.from;
    try {
      return { at, fleets: this.momentAt(at).core.view().fleets };
    } catch (error) {
      if (error instanceof HttpError) return { at, fleets: [] };
      throw error;
    }
  }

  /** It stops at the checkpoint on the way, so that the log of actors begins where the core does. */
  #goTo(point: Point): Position {
    try {
      const seq = this.#replayer.resolve(point);
      const base = this.#replayer.recording.checkpoints.findLast((saved) => saved.seq <= seq)?.seq ?? 0;
      if (!this.#position || this.#position.seq < base || this.#position.seq > seq) {
        this.#position = undefined;
        const core = this.#replayer.seek({ seq: base });
        this.#position = { core, actorLog: new ActorLog(core), seq: base };
      }
      const core = this.#replayer.seek({ seq });
      // A checkpoint that this build cannot use sends the replayer to another core.
      const actorLog = core === this.#position.core ? this.#position.actorLog : new ActorLog(core);
      return (this.#position = { core, actorLog, seq });
    } catch (error) {
      this.#position = undefined;
      throw error instanceof OutOfReach ? new HttpError(404, `That moment cannot be shown: ${error.message}.`) : error;
    }
  }

  #revision(fleet: string, number: number): Revision {
    const made = this.#history.entries.find(
      (entry) => entry.what === 'revision' && entry.fleet === fleet && entry.revision === number,
    );
    const { core } = this.#goTo(made ? { seq: made.seq } : { at: this.#session.from });
    const revision = core.fleets.find(({ name }) => name === fleet)?.revisions.get(number);
    if (!revision) throw new HttpError(404, `Revision ${number} of fleet ${fleet} is not in the journal.`);
    return revision;
  }

  #diff({ fleet, from, to }: Comparison): Diff {
    const [before, after] = [this.#revision(fleet, from).plans, this.#revision(fleet, to).plans];
    const shared = Object.keys(after).find((profile) => profile in before);
    const [old, current] = [before, after].map((plans) => (shared ? plans[shared] : Object.values(plans)[0]));
    const changes = diffPlans(old, current).map(({ change, section, id, name = id, owner, fields }) => ({
      change,
      section,
      name,
      owner,
      fields,
    }));
    return { fleet, from, to, changes: firstOf(changes, CHANGES_LISTED) };
  }
}
