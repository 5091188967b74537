// After changing a flag or a metric, run this with `--update` to rewrite the page.
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { format } from 'prettier';
import { expect, it } from 'vitest';
import { FLAG_GROUPS, FLAGS } from '../../src/cli/flags/table.ts';
import { Metrics } from '../../src/runtime/metrics/index.ts';

const PAGE = fileURLToPath(new URL('../../docs/configuration.md', import.meta.url));

const code = (text?: string) => (text ? `\`${text}\`` : '');

function table(head: string[], rows: string[][]): string {
  const line = (cells: string[]) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
  return [head, head.map(() => '---'), ...rows].map(line).join('\n');
}

function flagTables(): string {
  const rowsOf = (group: string) =>
    FLAGS.filter((flag) => flag.group === group).map((flag) => [
      code(`--${flag.name}`),
      code(flag.type.placeholder),
      code(flag.default),
      flag.help,
    ]);
  const sections = Object.keys(FLAG_GROUPS).map(
    (group) => `### ${group}\n\n${table(['Flag', 'Value', 'Default', 'Meaning'], rowsOf(group))}`,
  );
  return sections.join('\n\n');
}

function metricTable(prefix: string): string {
  const rows = new Metrics().registry
    .getMetricsAsArray()
    .filter(({ name }) => name.startsWith(prefix))
    .map((metric) => {
      const labels = (metric as unknown as { labelNames: string[] }).labelNames.filter((one) => one !== 'instance_id');
      return [code(metric.name.slice(prefix.length)), String(metric.type), labels.map(code).join(', '), metric.help];
    });
  return table(['Name', 'Type', 'Labels', 'Meaning'], rows);
}

it('lists the flags and metrics of today in docs/configuration.md', async () => {
  const generated = {
    flags: flagTables(),
    'own metrics': metricTable('lockstep_'),
    'KIC metrics': metricTable('ingress_controller_'),
  };
  let page = readFileSync(PAGE, 'utf8');
  for (const [name, text] of Object.entries(generated)) {
    const region = new RegExp(`(<!-- generated: ${name} -->).*?(<!-- end -->)`, 's');
    expect(page).toMatch(region);
    page = page.replace(region, (_, start: string, end: string) => `${start}\n\n${text}\n\n${end}`);
  }
  await expect(await format(page, { parser: 'markdown' })).toMatchFileSnapshot(PAGE);
});
