import { Option, type Command } from 'commander';
import { messageOf } from '../../model/failure.ts';
import type { Profile } from '../../model/plan.ts';
import { declareFlags, readFlags, type Environment, type FlagName, type GivenFlags } from '../flags/index.ts';
import { FLAGS, variableOf } from '../flags/table.ts';
import { boolean, listOf, oneOf } from '../flags/values.ts';
import { ASSUMABLE, type Assumable } from './options.ts';

const FLAVORS: readonly Profile['flavor'][] = ['traditional', 'traditional_compatible', 'expressions'];
const COULD_NOT_RUN = 2;

/** The controller's flags that bear on a verdict, or on reaching one Kong. */
function isShared({ name, group }: { name: FlagName; group: string }): boolean {
  if (group === 'What is served') return !['watch-namespace', 'secret-label-selector'].includes(name);
  const reachesKong = group === 'Gateways' && /^kong-admin-(?!svc)/.test(name);
  return (
    reachesKong ||
    group === 'Tenants' ||
    [
      'election-namespace',
      'on-missing-plugin',
      'publish-service',
      'publish-service-udp',
      'gateway-discovery-readiness-check-timeout',
    ].includes(name)
  );
}

/** As in Go, a boolean flag takes a value only after `=`, so a word that follows one is a path. */
function separatePaths(given: GivenFlags): { flags: GivenFlags; paths: string[] } {
  const paths: string[] = [];
  const booleans = FLAGS.filter(({ name, type }) => type === boolean && given[name]).map(({ name }) => {
    const texts = [given[name] ?? []]
      .flat()
      .map((text) => (/^([01tf]|true|false)$/i.test(text) ? text : (paths.push(text), 'true')));
    return [name, texts] as const;
  });
  return { flags: { ...given, ...Object.fromEntries(booleans) }, paths };
}

interface Options {
  readonly routerFlavor?: Profile['flavor'];
  readonly assume?: string[];
  readonly namespace?: string;
  readonly customPlugins?: string[];
  readonly strict?: boolean;
  readonly github?: boolean;
  readonly json?: boolean;
  readonly printConfig?: boolean;
}

export function addCheckCommand(program: Command, env: Environment, printError: (message: string) => void): void {
  const command = program
    .command('check')
    .summary('Say what would be refused or closed, with no cluster')
    .description(
      'Check manifests as the controller would. Exits with 0 if they are clean, 1 if something would be refused or closed, and 2 if they could not all be checked.',
    )
    .argument('[paths...]', 'files, folders, or - for standard input')
    .addOption(
      new Option('--router-flavor <flavor>', "Kong's, without --kong-admin-url (default: traditional)").choices(
        FLAVORS,
      ),
    )
    .option(
      `--assume <${ASSUMABLE.join('|')},...>`,
      'Take those that are named, but not in the input, to exist and be right.',
      (text, earlier: string[] | undefined) => [...(earlier ?? []), text],
    )
    .option('-n, --namespace <name>', 'For the objects that name none, as with kubectl apply (default: default)')
    .option(
      '--custom-plugins <name,...>',
      'Plugins that your Kong has beyond the bundled ones, so that none is taken for a misspelling.',
      (text, earlier: string[] | undefined) => [...(earlier ?? []), ...text.split(',').map((name) => name.trim())],
    )
    .option('--strict', 'Exit with 1 on a warning too.')
    .option('--github', "Also print each problem so that GitHub Actions shows it on the pull request's line.")
    .option('--json', 'Print the report as JSON.')
    .option('--print-config', "Print Kong's configuration as JSON, with secrets redacted. The report goes to stderr.")
    // Status 1 means that something would be refused, so a mistyped flag must not give it.
    .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : COULD_NOT_RUN));
  const given = declareFlags(command, isShared);
  for (const option of command.options.filter(({ long }) => long === '--kong-admin-url')) {
    option.description = "Also validate each route and plugin against this Kong's schemas. Nothing is changed there.";
  }

  command.action(async (named: string[], options: Options) => {
    try {
      const { flags, paths } = separatePaths(given);
      const variables = FLAGS.filter(isShared).map(({ name }) => [variableOf(name), env[variableOf(name)]] as const);
      const { runCheck } = await import('./index.ts');
      process.exitCode = await runCheck({
        ...options,
        paths: [...named, ...paths],
        flags: readFlags(flags, Object.fromEntries(variables)),
        assume: assumed(options.assume ?? []),
        workspace: options.github ? env['GITHUB_WORKSPACE'] || '.' : undefined,
      });
    } catch (error) {
      printError(messageOf(error));
      process.exitCode = COULD_NOT_RUN;
    }
  });
}

function assumed(texts: readonly string[]): readonly Assumable[] {
  try {
    return listOf(oneOf(ASSUMABLE)).parse(texts);
  } catch (error) {
    throw new Error(`invalid --assume: ${messageOf(error)}`);
  }
}
