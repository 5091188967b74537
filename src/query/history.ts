import { countWhile } from '../model/binary-search.ts';
import type { CommandSummary } from '../model/command-summary.ts';
import type { Input } from '../model/inputs.ts';
import { parseKey, type ObjectKey } from '../model/keys.ts';
import type { Note } from '../model/notes.ts';
import type { Fault } from '../model/overlay.ts';
import type { KongError } from '../model/ports/kong.ts';
import type { RequestOf } from '../model/requests.ts';
import type { Settings } from '../model/settings.ts';
import { withoutGeneration } from './wording.ts';

/** Every note of the core, and what the inputs add to them. */
type Occurrence =
  | Note
  | { readonly what: 'started' | 'stopping' }
  /** Made or changed. The objects of the first listing are not entered one by one. */
  | { readonly what: 'edited'; readonly key: ObjectKey; readonly generation: number; readonly version: string }
  | { readonly what: 'deleted'; readonly key: ObjectKey }
  /** A node's schemas have validated these fragments. A route's fragment is named by its ObjectKey. */
  | {
      readonly what: 'vetted';
      readonly fleet: string;
      readonly url: string;
      readonly build: string;
      readonly fragments: readonly string[];
      readonly objections: readonly KongError[];
    };

export type Entry = Occurrence & { readonly seq: number; readonly at: number };
type EntryOf<What extends Entry['what']> = Entry & { readonly what: What };

interface RecordedStep {
  readonly seq: number;
  readonly input: Input;
  readonly commands: readonly CommandSummary[];
}

interface Recorded {
  readonly header: { readonly settings: Settings };
  readonly steps: readonly RecordedStep[];
}

const DEFAULT_LIMIT = 10_000;

/** What has happened lately, oldest first. It needs no core, so it can be had from the journal of any build. */
export class History {
  readonly #limit: number;
  #entries: Entry[] = [];
  readonly #vetting = new Map<string, RequestOf<'vet'>>();
  readonly #generations = new Map<ObjectKey, number>();
  #own: Partial<Pick<Settings, 'ledger' | 'brake'>> = {};
  #listing = false;
  #seq = 0;

  constructor(limit = DEFAULT_LIMIT) {
    this.#limit = limit;
  }

  /** Everything in a recording, up to and including step `upTo`. */
  static of({ header, steps }: Recorded, upTo = Infinity): History {
    const history = new History(Infinity);
    history.ignoreOwnObjects(header.settings);
    for (const { seq, input, commands } of steps) if (seq <= upTo) history.observe(seq, input, commands);
    return history;
  }

  get entries(): readonly Entry[] {
    return this.#entries;
  }

  /** The controller sees its own writes to the ledger and the brake's objects, which are nobody's edits. */
  ignoreOwnObjects(settings: Settings): void {
    this.#own = settings;
  }

  observe(seq: number, input: Input, commands: readonly CommandSummary[]): void {
    const enter = (occurrence: Occurrence): void => void this.#entries.push({ seq, at: input.at, ...occurrence });
    // The end of the first listing may lie in a gap.
    if (seq > this.#seq + 1) this.#listing = false;
    this.#seq = seq;
    this.#takeInput(input, enter);
    for (const command of commands) {
      if (command.type === 'note') enter(this.#worded(command.note));
      if (command.type === 'note' && command.note.what === 'loaded') this.#listing = false;
      if (command.type === 'request' && command.request.type === 'vet') this.#vetting.set(command.id, command.request);
      if (command.type === 'cancel') this.#vetting.delete(command.id);
    }
    // Dropping a quarter at a time makes the copy rare.
    if (this.#entries.length > this.#limit) this.#entries = this.#entries.slice(-Math.ceil(this.#limit * 0.75));
  }

  /** Its edits and holds, the holds that it causes, the rejections behind them, and when the gateways followed. */
  ofObject(key: ObjectKey): Entry[] {
    const own = new Set(this.#entries.filter((entry) => concerns(entry, key)));
    for (const entry of own) {
      if (entry.what !== 'held') continue;
      for (const fault of entry.hold.faults) own.add(this.rejectionBehind(fault, entry.seq) ?? entry);
    }
    const arrivals = arrivalsAfter(this.#entries, own);
    return this.#entries.filter((entry) => own.has(entry) || arrivals.has(entry));
  }

  ofGateway(name: string): Entry[] {
    return this.#entries.filter((entry) => 'gateway' in entry && entry.gateway === name);
  }

  /** The rejection that a fault came from, as of step `upTo`. A later one may have the same words for another object. */
  rejectionBehind(fault: Fault, upTo = Infinity): EntryOf<'vetted' | 'push-rejected'> | undefined {
    if (fault.kind !== 'rejected') return undefined;
    const entries = this.#entries;
    const isSame = ({ message }: Fault): boolean => message === fault.message;
    const isQuoted = ({ message }: KongError): boolean => fault.message.includes(message);
    const lastOf = (end: number, passes: (entry: Entry) => boolean): Entry | undefined => {
      for (let i = countWhile(entries, ({ seq }) => seq <= end) - 1; i >= 0; i--)
        if (passes(entries[i] as Entry)) return entries[i];
      return undefined;
    };
    // A hold that has ended belongs to an earlier incident, which may have had the same words too.
    const last = lastOf(upTo, (entry) =>
      entry.what === 'held'
        ? entry.hold.key === fault.culprit && entry.hold.faults.some(isSame)
        : entry.what === 'released' && entry.key === fault.culprit,
    );
    const rejection = lastOf(
      last?.what === 'held' ? last.seq : upTo,
      (entry) => 'objections' in entry && entry.objections.some(isQuoted),
    );
    return rejection as EntryOf<'vetted' | 'push-rejected'> | undefined;
  }

  #worded(note: Note): Note {
    if (note.what !== 'held') return note;
    return { ...note, hold: withoutGeneration(note.hold, this.#generations.get(note.hold.key)) };
  }

  /** A dedicated fleet's ledger and the history's pages are named by a suffix. */
  #isOwn(key: ObjectKey): boolean {
    const { kind, namespace, name } = parseKey(key);
    if (kind !== 'Secret' && kind !== 'ConfigMap') return false;
    const { ledger, brake } = this.#own;
    return [ledger, brake].some((own) => own?.namespace === namespace && `${name}-`.startsWith(`${own.name}-`));
  }

  #takeInput(input: Input, enter: (occurrence: Occurrence) => void): void {
    if (input.type === 'started') this.#listing = true;
    if (input.type === 'started' || input.type === 'stopping') enter({ what: input.type });
    if (input.type === 'objects' && !this.#listing) {
      for (const change of input.changes) {
        const { key } = change;
        if (this.#isOwn(key)) continue;
        if (change.deleted) this.#generations.delete(key);
        else if (change.object) this.#generations.set(key, change.object.generation);
        if (change.deleted) enter({ what: 'deleted', key });
        // Fetching a Secret's content is no edit.
        else if (change.object && !('content' in change.object && change.object.content)) {
          enter({ what: 'edited', key, generation: change.object.generation, version: change.object.version });
        }
      }
    }
    if (input.type !== 'result') return;
    const request = this.#vetting.get(input.id);
    this.#vetting.delete(input.id);
    if (!request || !('objections' in input.result)) return;
    const { fleet, node, build, entities } = request;
    const fragments = [...new Set(entities.map(({ fragment }) => fragment))];
    enter({ what: 'vetted', fleet, url: node.url, build, fragments, objections: input.result.objections });
  }
}

/** For each revision that follows one of the `causes`, the first time that each gateway served it or a later one. */
function arrivalsAfter(entries: readonly Entry[], causes: ReadonlySet<Entry>): Set<Entry> {
  const steps = new Set([...causes].map(({ seq }) => seq));
  const awaited = new Map<string, { revision: number; arrived: Set<string> }>();
  const arrivals = new Set<Entry>();
  let edited = false;
  for (const entry of entries) {
    edited ||= causes.has(entry) && (entry.what === 'edited' || entry.what === 'deleted');
    if (entry.what === 'revision' && (edited || steps.has(entry.seq))) {
      // Other fleets may follow in the same step.
      steps.add(entry.seq);
      awaited.set(entry.fleet, { revision: entry.revision, arrived: new Set() });
      edited = false;
    }
    if (entry.what !== 'serving') continue;
    const { revision = Infinity, arrived } = awaited.get(entry.fleet) ?? {};
    if (entry.revision < revision || arrived?.has(entry.gateway)) continue;
    arrived?.add(entry.gateway);
    arrivals.add(entry);
  }
  return arrivals;
}

function concerns(entry: Entry, key: ObjectKey): boolean {
  if (entry.what === 'held') return entry.hold.key === key || entry.hold.faults.some(({ culprit }) => culprit === key);
  if (entry.what === 'vetted') return entry.fragments.includes(key);
  return 'key' in entry && entry.key === key;
}
