import { count } from '../../query/index.ts';
import { printable } from '../../runtime/index.ts';
import type { Place, Problem, Report } from './report.ts';

const SEVERITIES = { error: 'error', warning: 'warning', unjudged: 'not checked' };

const at = ({ file, line }: Place): string => (line ? `${file}:${line}` : file);

/** The lines that follow a problem's first. */
export function detailsOf({ template, takesDown, hint }: Problem): string[] {
  return [
    ...(template ? [`from template ${template}`] : []),
    ...takesDown.map(
      (one) => `also ${one.effect === 'closed' ? 'closes' : 'impairs'} ${one.object} (${one.template ?? at(one)})`,
    ),
    ...(hint ? [`hint: ${hint}`] : []),
  ];
}

/** The first line is in the form that editors understand. */
function linesOf(problem: Problem): string[] {
  const { severity, object, field, message } = problem;
  return [
    [at(problem), SEVERITIES[severity], object, field, message].filter(Boolean).join(': '),
    ...detailsOf(problem).map((detail) => `    ${detail}`),
  ];
}

function summaryOf({ result, objects, expectations, kong, problems }: Report): string {
  const total = (severity: Problem['severity']): number => problems.filter((one) => one.severity === severity).length;
  if (!kong) return 'Nothing was checked, as not all of the input can be read.';
  const against = kong.version ? `Kong ${kong.version} and its ${kong.flavor} router` : `the ${kong.flavor} router`;
  const tally = [count(total('error'), 'error'), count(total('warning'), 'warning')];
  if (total('unjudged') > 0) tally.push(`${total('unjudged')} not checked`);
  const verdict = { clean: 'Clean', refused: 'Refused', incomplete: 'Incomplete' }[result];
  const checked = count(objects, 'object') + (expectations ? ` and ${count(expectations, 'expectation')}` : '');
  return `${verdict}: ${tally.join(', ')}, in ${checked} checked for ${against}.`;
}

export function asText(report: Report): string {
  const list = (title: string, items: readonly string[]): string[] =>
    items.length > 0 ? [title, ...items.map((item) => `  - ${item}`)] : [];
  const paragraphs = [
    report.problems.flatMap(linesOf),
    report.pushesHeld ? [`No change would reach any gateway, as ${report.pushesHeld}.`] : [],
    list('Kept apart:', report.keptOut?.map(({ message }) => message) ?? []),
    list('Not in the input, and assumed to exist:', report.assumed),
    list('Not checked:', report.notChecked),
    [summaryOf(report)],
  ];
  return `${paragraphs
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.map(printable).join('\n'))
    .join('\n\n')}\n`;
}
