// The report as GitHub Actions' workflow commands, which GitHub shows on the lines of a pull request.
import { relative } from 'node:path';
import { printable } from '../../runtime/index.ts';
import type { Problem, Report } from './report.ts';
import { detailsOf } from './text.ts';

const escaped = (text: string, special: RegExp): string => text.replaceAll(special, encodeURIComponent);

function commandFor(problem: Problem, root: string): string {
  const { severity, file, line, template, object, field, message } = problem;
  // A line of Helm's output is no line of its template.
  const place = template ? { file: template } : { file: relative(root, file), line };
  const properties = Object.entries({ ...place, title: object }).flatMap(([name, value]) =>
    value ? `${name}=${escaped(printable(String(value)), /[%:,]/g)}` : [],
  );
  const lines = [field ? `${field}: ${message}` : message, ...detailsOf(problem)].map(printable);
  return `::${severity === 'warning' ? 'warning' : 'error'} ${properties.join(',')}::${escaped(lines.join('\n'), /[%\n]/g)}\n`;
}

/** `root` is the repository's, to which GitHub takes paths to be relative. */
export function asWorkflowCommands({ problems }: Report, root: string): string {
  return problems.map((problem) => commandFor(problem, root)).join('');
}
