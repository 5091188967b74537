import { Option, type Command } from 'commander';
import { declareManifestFlags } from '../check/flags.ts';
import { declareFlags, readFlags, type Environment } from '../flags/index.ts';
import { POINT, RUN } from '../journal/index.ts';
import { findsLeader } from '../leader.ts';
import { finish, repeated, subcommand } from '../subcommand.ts';
import { explain, status, trace, type AskOptions } from './actions.ts';

function withSources(command: Command): Command {
  return command
    .addOption(
      new Option(
        '--url <url>',
        "a daemon's inspector port; without --election-namespace, http://127.0.0.1:10256",
      ).conflicts('journal'),
    )
    .addOption(new Option('--token <token>', 'its token').env('CONTROLLER_INSPECTOR_TOKEN'))
    .option('--timeout <duration>', 'how long to wait for the leader', '10s')
    .option('--journal <path>', 'ask a journal instead')
    .option('--at <point>', `as of ${POINT}`)
    .option('--run <run>', RUN)
    .option('--json', 'print JSON');
}

/** Adds `status`, `trace` and `explain`. */
export function declareAskCommands(program: Command, env: Environment): void {
  const overall = subcommand(program, 'status').description('Show the gateways, the leader and what is held back');
  const given = declareFlags(withSources(overall), findsLeader);
  overall.action((options: AskOptions) =>
    finish(async () => status({ ...options, flags: readFlags(given, env), env }, process)),
  );

  function declare(command: Command, act: typeof trace): void {
    withSources(command)
      .option('-X, --request <method>', "the request's method (default: GET)")
      .option('-H, --header <header>', 'as "Name: value"; may be repeated', repeated)
      .option('--fleet <name>', 'ask only this fleet: default, or GATEWAY.NAMESPACE')
      .addOption(
        new Option('--manifests <path>', 'ask these files or folders instead, as "check" reads them; may be repeated')
          .argParser(repeated)
          .conflicts(['url', 'journal', 'at', 'run']),
      );
    const manifestOptions = declareManifestFlags(command, env, findsLeader);
    command.action(
      (subject: string, { manifests: paths, ...options }: Omit<AskOptions, 'manifests'> & { manifests?: string[] }) =>
        finish(async () => {
          const { words, ...common } = manifestOptions();
          if (words.length > 0) throw new Error(`too many arguments: ${words.join(' ')}`);
          return act(
            subject,
            { ...options, flags: common.flags, env, manifests: paths && { ...common, paths } },
            process,
          );
        }),
    );
  }
  declare(
    subcommand(program, 'trace')
      .description('Say which rule takes a request, what it beats, and what happens to the request')
      .argument('<url>', 'such as https://shop.example/cart'),
    trace,
  );
  declare(
    subcommand(program, 'explain')
      .description('Say why an object is or is not serving, and what to fix')
      .argument('<object>', 'KIND/NAMESPACE/NAME, KIND/NAME for a kind with no namespace, or a URL to trace'),
    explain,
  );
}
