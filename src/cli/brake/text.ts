import { describeKey } from '../../model/keys.ts';
import type { AnswerTo, EditSummary, ListedChange, OrderPreview, QuestionOf } from '../../model/questions.ts';
import { count } from '../../query/text.ts';

export const timeOf = (at: number): string => new Date(at).toISOString().replace(/\.\d+Z$/, 'Z');

const OUTCOMES: Record<EditSummary['what'], string> = {
  created: 'is served',
  deleted: 'is not served',
  edited: 'changes',
};

function servingOf({ servedAt, servedUntil, inEffect, origin }: ListedChange): string {
  const clock = (at: number): string => timeOf(at).slice(11, 19);
  if (origin === 'paused') return 'held';
  if (servedAt === undefined) return inEffect ? 'in effect' : 'not seen to serve';
  if (inEffect) return `serving from ${clock(servedAt)}`;
  return `served from ${clock(servedAt)}${servedUntil === undefined ? '' : ` to ${clock(servedUntil)}`}`;
}

function describeChange(change: ListedChange): string {
  const { key, what, manager, origin } = change;
  const deed =
    origin === 'order' ? `${OUTCOMES[what]} by a rollback or resume` : `${what}${manager ? ` by ${manager}` : ''}`;
  return `${describeKey(key)} ${deed} (${servingOf(change)})`;
}

/** No rollback selects by host, so that list suggests its newest object. */
function undoHint({ number, key }: ListedChange, { host, namespaces, objects }: QuestionOf<'history'>): string {
  const selected = host === undefined ? [...namespaces.map((name) => `--namespace ${name}`), ...objects] : [key];
  return `To undo change ${number}: ${['lockstep rollback --to', number - 1, ...selected].join(' ')}`;
}

export function historyLines(
  { changes, total, begins }: AnswerTo<'history'>,
  question: QuestionOf<'history'>,
): string[] {
  const width = String(changes[0]?.number ?? begins.number).length;
  const row = ({ number, at }: typeof begins, text: string): string =>
    `${String(number).padStart(width)}  ${timeOf(at)}  ${text}`;
  return [
    ...changes.flatMap((change) => [
      row(change, describeChange(change)),
      ...change.fields.map((field) => `${' '.repeat(width + 4)}${field}`),
    ]),
    ...(total > changes.length ? [`and ${count(total - changes.length, 'earlier change')}: raise --limit`] : []),
    row(begins, 'The history begins'),
    ...changes.slice(0, 1).map((newest) => undoHint(newest, question)),
  ];
}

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
