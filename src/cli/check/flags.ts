// The flags of every command that reads manifests.
import { Option, type Command } from 'commander';
import { messageOf } from '../../model/failure.ts';
import type { Profile } from '../../model/plan.ts';
import { declareFlags, readFlags, type Environment, type FlagName, type GivenFlags } from '../flags/index.ts';
import { FLAGS, variableOf } from '../flags/table.ts';
import { boolean, listOf, oneOf } from '../flags/values.ts';
import { repeated } from '../subcommand.ts';
import { ASSUMABLE, type Assumable, type CheckOptions } from './options.ts';

const FLAVORS: readonly Profile['flavor'][] = ['traditional', 'traditional_compatible', 'expressions'];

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

/** As in Go, a boolean flag takes a value only after `=`, so a word that follows one is an argument. */
function separateWords(given: GivenFlags): { flags: GivenFlags; words: string[] } {
  const words: string[] = [];
  const booleans = FLAGS.filter(({ name, type }) => type === boolean && given[name]).map(({ name }) => {
    const texts = [given[name] ?? []]
      .flat()
      .map((text) => (/^([01tf]|true|false)$/i.test(text) ? text : (words.push(text), 'true')));
    return [name, texts] as const;
  });
  return { flags: { ...given, ...Object.fromEntries(booleans) }, words };
}

function assumed(texts: readonly string[]): readonly Assumable[] {
  try {
    return listOf(oneOf(ASSUMABLE)).parse(texts);
  } catch (error) {
    throw new Error(`invalid --assume: ${messageOf(error)}`);
  }
}

/** Returns what reads them. `words` are the arguments that a boolean flag took for its value. */
export function declareManifestFlags(
  command: Command,
  env: Environment,
  also: (flag: { name: FlagName }) => boolean = () => false,
): () => Omit<CheckOptions, 'paths'> & { readonly words: readonly string[] } {
  command
    .addOption(
      new Option('--router-flavor <flavor>', "Kong's, without --kong-admin-url (default: traditional)").choices(
        FLAVORS,
      ),
    )
    .option('--companion-plugin', 'Every Kong has the companion plugin. Without --kong-admin-url only.')
    .option(
      `--assume <${ASSUMABLE.join('|')},...>`,
      'Take those that are named, but not in the input, to exist and be right.',
      repeated,
    )
    .option('-n, --namespace <name>', 'For the objects that name none, as with kubectl apply (default: default)');
  const isDeclared = (flag: { name: FlagName; group: string }): boolean => isShared(flag) || also(flag);
  const given = declareFlags(command, isDeclared);
  for (const option of command.options.filter(({ long }) => long === '--kong-admin-url')) {
    option.description = "Also validate each route and plugin against this Kong's schemas. Nothing is changed there.";
  }

  return () => {
    const {
      routerFlavor,
      companionPlugin,
      namespace,
      assume = [],
    } = command.opts<Omit<CheckOptions, 'assume'> & { assume?: string[] }>();
    const { flags, words } = separateWords(given);
    const variables = FLAGS.filter(isDeclared).map(({ name }) => [variableOf(name), env[variableOf(name)]] as const);
    return {
      routerFlavor,
      companionPlugin,
      namespace,
      words,
      flags: readFlags(flags, Object.fromEntries(variables)),
      assume: assumed(assume),
    };
  };
}
