import { DEFAULT_FLEET } from '../../model/node.ts';
import { hasRisk, type Line } from '../../query/diff/index.ts';
import { count, type AskedRequest } from '../../query/index.ts';
import { listNames } from '../../query/text.ts';
import { describeRule } from '../ask/trace.ts';
import type { DiffReport } from './diff.ts';

/** GitHub takes a comment of 65,536 characters. */
const MOST_ROWS = 100;

const quoted = (word: string): string => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

/** As the arguments of `lockstep trace`, and of curl. */
function exampleOf({ url, method = 'GET', headers = [] }: AskedRequest): string {
  return [...(method === 'GET' ? [] : ['-X', method]), url, ...headers.flatMap((one) => ['-H', one])]
    .map(quoted)
    .join(' ');
}

const subjectOf = ({ requests, fleet }: Line): string =>
  requests + (fleet === DEFAULT_FLEET ? '' : ` in fleet ${fleet}`);

const changesOf = ({ changes }: Line): string => changes.map(({ text }) => text).join('; ');

function rulesOf({ before, after }: Line): string[] {
  const rules = before?.object === after?.object ? [after] : [before, after];
  return [rules.map((rule) => (rule ? describeRule(rule) : 'no rule')).join(' -> ')].filter(() => before ?? after);
}

function summaryOf({ lines, unjudged }: DiffReport): string {
  const having = (risk: string): number =>
    lines.filter(({ changes }) => changes.some((one) => one.risk === risk)).length;
  const risks = [
    ...(having('loses a guard') > 0 ? [`${having('loses a guard')} that takes a guard off`] : []),
    ...(having('other namespace') > 0 ? [`${having('other namespace')} to another namespace`] : []),
  ];
  const tally =
    lines.length > 0
      ? `${count(lines.length, 'change')} for requests${risks.length > 0 ? `: ${risks.join(', ')}` : ''}`
      : 'No change for requests';
  if (unjudged.length === 0) return `${tally}.`;
  return lines.length > 0 ? `${tally}, and there may be more.` : 'What changes for requests cannot be judged.';
}

/** Nothing at all if nothing changes. */
export function asText(report: DiffReport): string[] {
  const { lines, unjudged, assumed } = report;
  if (lines.length + unjudged.length === 0) return [];
  return [
    ...lines.flatMap((line) => [
      `${hasRisk(line) ? '! ' : '  '}${subjectOf(line)} ${changesOf(line)}`,
      ...[
        ...(line.example ? [`for example: ${exampleOf(line.example)}`] : []),
        ...line.changes.flatMap(({ detail }) => detail ?? []),
        ...rulesOf(line),
      ].map((detail) => `      ${detail}`),
    ]),
    ...unjudged.map((why) => `? Cannot judge: ${why}`),
    ...(assumed.length > 0 ? ['', `Not in the input, and assumed to exist: ${listNames(assumed)}.`] : []),
    '',
    summaryOf(report),
  ];
}

/** Users' text goes only in code spans, where it can be no link, mention or markup. */
function code(text: string): string {
  const fence = '`'.repeat(Math.max(0, ...(text.match(/`+/g) ?? []).map(({ length }) => length)) + 1);
  const padding = fence.length > 1 ? ' ' : '';
  return fence + padding + text.replaceAll(/(\\*)\|/g, '$1$1\\|') + padding + fence;
}

export function asMarkdown(report: DiffReport): string[] {
  const { lines, unjudged } = report;
  if (lines.length + unjudged.length === 0) return [];
  const rows = lines.slice(0, MOST_ROWS).map((line) => {
    const changes = line.changes.map(({ text, risk }) => (risk ? `**${code(text)}**` : code(text))).join('<br>');
    return `| ${hasRisk(line) ? ':warning:' : ''} | ${code(subjectOf(line))} | ${changes} | ${line.example ? code(exampleOf(line.example)) : ''} |`;
  });
  return [
    `### ${summaryOf(report)}`,
    ...(rows.length > 0 ? ['', '| | Requests | Change | Example |', '|---|---|---|---|', ...rows] : []),
    ...(lines.length > MOST_ROWS ? ['', `And ${lines.length - MOST_ROWS} more.`] : []),
    ...(unjudged.length > 0
      ? ['', 'Cannot judge:', '', ...unjudged.slice(0, MOST_ROWS).map((why) => `- ${code(why)}`)]
      : []),
  ];
}
