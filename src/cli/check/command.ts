import type { Command } from 'commander';
import type { Environment } from '../flags/index.ts';
import { finish, repeated, subcommand } from '../subcommand.ts';
import { declareManifestFlags } from './flags.ts';

interface Options {
  readonly customPlugins?: string[];
  readonly expect?: string[];
  readonly strict?: boolean;
  readonly github?: boolean;
  readonly json?: boolean;
  readonly printConfig?: boolean;
}

export function declareCheckCommand(program: Command, env: Environment): void {
  const command = subcommand(program, 'check')
    .summary('Say what would be refused or closed, with no cluster')
    .description(
      'Check manifests as the controller would. Exits with 0 if they are clean, 1 if something would be refused or closed, and 2 if they could not all be checked.',
    )
    .argument('[paths...]', 'files, folders, or - for standard input')
    .option(
      '--expect <file>',
      'Also check that the requests in this file are treated as it says; may be repeated.',
      repeated,
    )
    .option(
      '--custom-plugins <name,...>',
      'Plugins that your Kong has beyond the bundled ones, so that none is taken for a misspelling.',
      (text, earlier: string[] | undefined) => [...(earlier ?? []), ...text.split(',').map((name) => name.trim())],
    )
    .option('--strict', 'Exit with 1 on a warning too.')
    .option('--github', "Also print each problem so that GitHub Actions shows it on the pull request's line.")
    .option('--json', 'Print the report as JSON.')
    .option('--print-config', "Print Kong's configuration as JSON, with secrets redacted. The report goes to stderr.");
  const manifestOptions = declareManifestFlags(command, env);

  command.action((named: string[], options: Options) =>
    finish(async () => {
      const { words, ...common } = manifestOptions();
      const { runCheck } = await import('./index.ts');
      const workspace = options.github ? env['GITHUB_WORKSPACE'] || '.' : undefined;
      return runCheck({ ...options, ...common, paths: [...named, ...words], workspace });
    }),
  );
}
