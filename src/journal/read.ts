import { messageOf } from '../model/failure.ts';
import { FileDecoder, JournalError } from './format/decoder.ts';
import type { Section } from './format/decoder.ts';
import type { Gap, Recording } from './recording.ts';

export type Chunks = AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

export interface JournalFile {
  /** For messages. */
  readonly name: string;
  readonly chunks: Chunks;
}

/** The run in one file. Throws a `JournalError` for a file that is damaged, foreign or too new. */
export async function readJournal(chunks: Chunks, name = 'the file'): Promise<Recording> {
  const [only, ...others] = await readRuns([{ name, chunks }]);
  if (!only || others.length > 0) throw new JournalError(`${name} holds ${others.length + 1} runs, not one`);
  return only;
}

/**
 * Every run in these files, oldest first; at least one. The files may come in any order, and may overlap. One that is
 * damaged is read up to the damage, provided that another is sound.
 */
export async function readRuns(files: Iterable<JournalFile>): Promise<Recording[]> {
  const runs = new Map<string, [Section, ...Section[]]>();
  const names: string[] = [];
  const errors: unknown[] = [];
  for (const { name, chunks } of files) {
    const decoder = new FileDecoder(name);
    try {
      for await (const chunk of chunks) decoder.push(chunk);
      decoder.finish();
    } catch (error) {
      errors.push(error);
    }
    for (const section of decoder.sections)
      runs.set(section.header.run, [section, ...(runs.get(section.header.run) ?? [])]);
    names.push(name);
  }
  if (errors.length > 0 && (errors.length === names.length || runs.size === 0)) throw errors[0];
  if (runs.size === 0) throw new JournalError(`${names.join(', ')} holds no journal: it ends before line 1 does`);
  return [...runs.values()]
    .map((sections) => ({ ...merge(sections), ...(errors.length > 0 && { damage: errors.map(messageOf) }) }))
    .sort((a, b) => a.header.startedAt - b.header.startedAt);
}

function inOrder<T extends { readonly seq: number }>(items: T[]): T[] {
  return items.sort((a, b) => a.seq - b.seq).filter(({ seq }, i) => seq !== items[i - 1]?.seq);
}

function reachOf({ steps, checkpoints }: Section): number {
  return Math.max(steps.at(-1)?.seq ?? 0, checkpoints.at(-1)?.seq ?? 0);
}

function merge(sections: [Section, ...Section[]]): Recording {
  const steps = inOrder(sections.flatMap((section) => section.steps));
  const marked = sections.flatMap((section) => section.gaps);
  const gaps = steps.flatMap(({ seq }, i): Gap[] => {
    const mark = marked.find(({ to }) => to === seq - 1);
    // That the oldest steps have been let go is no gap.
    const from = (steps[i - 1]?.seq ?? (mark?.from ?? seq) - 1) + 1;
    return from < seq ? [{ from, to: seq - 1, why: mark?.why ?? 'the file that held them is missing or damaged' }] : [];
  });
  const last = steps.at(-1)?.seq ?? 0;
  const trailing = marked.filter(({ from }) => from > last).sort((a, b) => a.from - b.from);
  const reach = Math.max(...sections.map(reachOf));
  return {
    header: sections[0].header,
    steps,
    checkpoints: inOrder(sections.flatMap((section) => section.checkpoints)),
    gaps: [...gaps, ...trailing],
    cutShort: !sections.some((section) => section.closed && reachOf(section) === reach),
  };
}
