import { describeKey } from '../../model/keys.ts';
import type { AnswerTo, EditSummary, ListedChange, OrderPreview } from '../../model/questions.ts';
import { count } from '../../query/text.ts';

export const timeOf = (at: number): string => new Date(at).toISOString().replace(/\.\d+Z$/, 'Z');

function servingOf({ servedAt, servedUntil, inEffect, paused }: ListedChange): string {
  const from = servedAt === undefined ? '' : ` from ${timeOf(servedAt).slice(11, 19)}`;
  if (inEffect) return from ? `serving${from}` : 'the current version';
  const served = from
    ? `served${from}${servedUntil === undefined ? '' : ` to ${timeOf(servedUntil).slice(11, 19)}`}`
    : '';
  return [served, paused && 'now held'].filter(Boolean).join(', ') || 'not seen to serve';
}

export function historyLines({ changes, total, begins }: AnswerTo<'history'>): string[] {
  const width = String(changes[0]?.number ?? begins.number).length;
  const row = ({ number, at }: typeof begins, text: string): string =>
    `${String(number).padStart(width)}  ${timeOf(at)}  ${text}`;
  return [
    ...changes.flatMap((change) => [
      row(
        change,
        `${describeKey(change.key)} ${change.what}${change.manager ? ` by ${change.manager}` : ''} (${servingOf(change)})`,
      ),
      ...change.fields.map((field) => `${' '.repeat(width + 4)}${field}`),
    ]),
    ...(total > changes.length ? [`and ${count(total - changes.length, 'earlier change')}: raise --limit`] : []),
    row(begins, 'The history begins'),
    ...changes
      .slice(0, 1)
      .map(({ number }) => `To undo change ${number} and all after it: lockstep rollback --to ${number - 1}`),
  ];
}

const OUTCOMES: Record<EditSummary['what'], string> = {
  created: 'is served',
  deleted: 'is not served',
  edited: 'changes',
};

export function previewLines({ edits, total, problems, lostGuards, stillPaused }: OrderPreview): string[] {
  return [
    ...edits.flatMap(({ key, what, fields }) => [
      `${describeKey(key)} ${OUTCOMES[what]}`,
      ...fields.map((field) => `  ${field}`),
    ]),
    ...(total > edits.length ? [`and ${count(total - edits.length, 'more object')}`] : []),
    ...(total === 0 ? ['No object changes.'] : []),
    ...problems.map((problem) => `Cannot be served as it was: ${problem}`),
    ...lostGuards.map(({ request, guards }) => `${request} no longer needs ${guards.join(', ')}`),
    ...stillPaused.map(
      (key) =>
        `${describeKey(key)} stays held: without edits that are still paused, it could let requests past a guard`,
    ),
  ];
}
