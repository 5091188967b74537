import { Option, type Command } from 'commander';
import { messageOf } from '../../model/failure.ts';
import { FLAGS, variableOf, type FlagName, type FlagValues } from './table.ts';
import { boolean } from './values.ts';

export type { FlagName, FlagValues } from './table.ts';

/** Each occurrence of each flag on the command line. */
export type GivenFlags = { readonly [Name in FlagName]?: string | readonly string[] };

export type Environment = Readonly<Record<string, string | undefined>>;

export type Flags = FlagValues & {
  /** Those that the user set, by flag or by variable. */
  readonly given: ReadonlySet<FlagName>;
};

/** Adds every flag, or `only` some, to `command`. What is returned fills up as it parses. */
export function declareFlags(
  command: Command,
  only?: (flag: { name: FlagName; group: string }) => boolean,
): GivenFlags {
  const given: { [Name in FlagName]?: string[] } = {};
  // The names are too long to leave room for a column beside them.
  command.configureHelp({
    formatItem: (term, _, description, help) =>
      `  ${term}\n${help.boxWrap(description, (help.helpWidth ?? 80) - 6).replaceAll(/^/gm, '      ')}`,
  });
  for (const { name, type, help, group, default: byDefault } of only ? FLAGS.filter(only) : FLAGS) {
    const argument = type === boolean ? `[${type.placeholder}]` : `<${type.placeholder}>`;
    const option = new Option(`--${name} ${argument}`, byDefault ? `${help} (default: ${byDefault})` : help);
    command.addOption(option.helpGroup(`${group}:`));
    command.on(`option:${name}`, (text: string | null) => (given[name] ??= []).push(text ?? 'true'));
  }
  return given;
}

/** A flag wins over its variable. An empty variable is no variable, and an empty flag leaves an optional one unset. */
export function readFlags(commandLine: GivenFlags, env: Environment): Flags {
  const given = new Set<FlagName>();
  const entries = FLAGS.map(({ name, type, default: byDefault }) => {
    const variable = variableOf(name);
    const own = commandLine[name] ?? (env[variable] || undefined);
    const texts = [own ?? byDefault ?? ''].flat();
    if (byDefault === undefined && !texts.at(-1)) return [name, undefined];
    if (own !== undefined) given.add(name);
    try {
      return [name, type.parse(texts)];
    } catch (error) {
      throw new Error(`invalid ${commandLine[name] === undefined ? variable : `--${name}`}: ${messageOf(error)}`);
    }
  });
  return { ...(Object.fromEntries(entries) as FlagValues), given };
}
