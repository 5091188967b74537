import { Option, type Command } from 'commander';
import { declareManifestFlags } from '../check/flags.ts';
import type { Environment } from '../flags/index.ts';
import { finish, subcommand } from '../subcommand.ts';
import { print } from '../terminal.ts';

const EXIT_STATUS = { safe: 0, risky: 1, unjudged: 2 };

export function declareDiffCommand(program: Command, env: Environment): void {
  const command = subcommand(program, 'diff')
    .summary('Say what a change to manifests does to requests')
    .description(
      'Compare how two sets of manifests treat requests. Exits with 1 if a request loses a guard or passes to another namespace, 2 if it cannot judge, and otherwise 0.',
    )
    .usage('[options] <base> <head>')
    .argument(
      '[sides...]',
      'base and head: each a file, a folder, - for standard input, or a git REVISION or REVISION:PATH',
    )
    .option('--json', 'Print JSON.')
    .addOption(new Option('--markdown', 'Print Markdown, for a pull request.').conflicts('json'));
  const manifestOptions = declareManifestFlags(command, env);

  command.action((named: string[], { json, markdown }: { json?: boolean; markdown?: boolean }) =>
    finish(async () => {
      const { words, ...options } = manifestOptions();
      // A word that a boolean flag took keeps its place on the command line.
      const sides = [...named, ...words].sort((a, b) => process.argv.lastIndexOf(a) - process.argv.lastIndexOf(b));
      const [base, head] = sides;
      if (!base || !head || sides.length > 2) throw new Error('give two sides to compare: lockstep diff BASE HEAD');
      const [{ diff }, { asMarkdown, asText }] = await Promise.all([import('./diff.ts'), import('./text.ts')]);
      const report = await diff(base, head, options);
      print(process, { json: report, lines: json ? [] : (markdown ? asMarkdown : asText)(report) }, json);
      return EXIT_STATUS[report.result];
    }),
  );
}
