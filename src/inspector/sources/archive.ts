import { diffPlans, History, OutOfReach, Replayer } from '../../journal/index.ts';
import type { Recording } from '../../journal/index.ts';
import type { Core } from '../../machines/core.ts';
import type { Revision } from '../../model/revision.ts';
import { answer } from '../answers/index.ts';
import type { Moment } from '../answers/index.ts';
import { firstOf } from '../answers/listing.ts';
import { Refusal } from '../answers/refusal.ts';
import { timelineOf } from '../answers/timeline.ts';
import type { Landmark, Window } from '../answers/timeline.ts';
import { Trail } from '../answers/trail.ts';
import type { Diff, Session, Timeline } from '../api.ts';
import type { Comparison, Query, Source } from './source.ts';

const CHANGES_LISTED = 300;

/** Answers by replaying a recording. That can take seconds, so a daemon keeps it off its own thread. */
export class Archive implements Source {
  readonly #replayer: Replayer;
  readonly #history: History;
  readonly #session: Session;
  #position: { readonly trail: Trail; readonly core: Core; seq: number } | undefined;
  #start: Landmark | undefined;

  constructor(recording: Recording, caveats?: readonly string[]) {
    const { header, steps, checkpoints } = recording;
    const from = (steps[0]?.seq === 1 ? steps[0].input.at : checkpoints[0]?.at) ?? header.startedAt;
    const to = Math.max(from, steps.at(-1)?.input.at ?? 0, checkpoints.at(-1)?.at ?? 0);
    this.#session = { mode: 'replay', from, to, steps: steps.length, caveats };
    this.#history = History.of(recording);
    this.#replayer = new Replayer(recording, { onTransition: (each) => this.#position?.trail.follow(each) });
  }

  session(): Session {
    return this.#session;
  }

  /** The core at a time, for reading only, and until the next question. */
  momentAt(at = this.#session.to): Moment {
    const { from, to } = this.#session;
    if (at < from) throw new Refusal(404, `The journal goes back only to ${new Date(from).toISOString()}.`);
    const { core, trail, seq } = this.#goTo({ at });
    return { at: Math.min(at, to), core, trail, history: () => History.of(this.#replayer.recording, seq) };
  }

  async ask(query: Query): Promise<string> {
    return JSON.stringify(query.about === 'diff' ? this.#diff(query) : answer(this.momentAt(query.at), query));
  }

  async timeline(window: Window): Promise<Timeline> {
    return timelineOf(this.#history.entries, (this.#start ??= this.#landmark()), window);
  }

  async close(): Promise<void> {
    this.#position = undefined;
  }

  /** The events need no core, so they are shown even where this build cannot replay the journal's start. */
  #landmark(): Landmark {
    const at = this.#session.from;
    try {
      return { at, fleets: this.momentAt(at).core.view().fleets };
    } catch (error) {
      if (error instanceof Refusal) return { at, fleets: [] };
      throw error;
    }
  }

  /** It stops at the checkpoint on the way, so that the trail begins where the core does. */
  #goTo(point: Parameters<Replayer['resolve']>[0]): {
    readonly trail: Trail;
    readonly core: Core;
    readonly seq: number;
  } {
    try {
      const seq = this.#replayer.resolve(point);
      const base = this.#replayer.recording.checkpoints.findLast((saved) => saved.seq <= seq)?.seq ?? 0;
      if (!this.#position || this.#position.seq < base || this.#position.seq > seq) {
        this.#position = undefined;
        const core = this.#replayer.seek({ seq: base });
        this.#position = { core, trail: new Trail(core), seq: base };
      }
      const core = this.#replayer.seek({ seq });
      // A checkpoint that this build cannot use sends the replayer to another core.
      const trail = core === this.#position.core ? this.#position.trail : new Trail(core);
      return (this.#position = { core, trail, seq });
    } catch (error) {
      this.#position = undefined;
      throw error instanceof OutOfReach ? new Refusal(404, `That moment cannot be shown: ${error.message}.`) : error;
    }
  }

  #revision(fleet: string, number: number): Revision {
    const made = this.#history.entries.find(
      (entry) => entry.what === 'revision' && entry.fleet === fleet && entry.revision === number,
    );
    const { core } = this.#goTo(made ? { seq: made.seq } : { at: this.#session.from });
    const revision = core.fleets.find(({ name }) => name === fleet)?.revisions.get(number);
    if (!revision) throw new Refusal(404, `Revision ${number} of fleet ${fleet} is not in the journal.`);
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
