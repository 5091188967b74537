#!/usr/bin/env node
import { Command } from 'commander';
import { messageOf } from '../model/failure.ts';
import { BUILD } from '../runtime/index.ts';
import { declareAskCommands } from './ask/index.ts';
import { declareBrakeCommands } from './brake/index.ts';
import { declareCheckCommand } from './check/command.ts';
import { declareDiffCommand } from './diff/command.ts';
import { declareFlags, readFlags } from './flags/index.ts';
import { declareReplayCommand } from './journal/index.ts';
import { declareKongPluginCommand } from './kong-plugin.ts';
import { printError } from './terminal.ts';

// A reader of the output that goes away, such as `head`, is no reason to stop serving.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});

const program = new Command('lockstep')
  .description('Keeps fleets of DB-less Kong gateways in step with a Kubernetes cluster.')
  // The value after a mistyped flag may be a secret.
  .configureOutput({
    outputError: (text) => printError(text.replace(/^error: /, '').replace(/('--[^=']*)=.*'/s, "$1'")),
  });

const daemon = program
  .command('run', { isDefault: true })
  .summary('Run the controller (the default)')
  .description('Run the controller. Each flag is also a variable: --log-level is CONTROLLER_LOG_LEVEL. A flag wins.')
  .allowExcessArguments();
const given = declareFlags(daemon);
daemon.action(async () => {
  if (daemon.args[0]) throw new Error(`unknown command '${daemon.args[0]}'; see lockstep --help`);
  const { run } = await import('./run.ts');
  process.exitCode = await run(readFlags(given, process.env), process.env);
});

program
  .command('demo')
  .description('Watch the controller at work on an in-memory cluster and fake gateways')
  .option('--once', 'play the story and exit, with a non-zero status if a request failed')
  .option('--port <number>', "the inspector's port on 127.0.0.1; by default, any that is free")
  .action(async (options: { once?: boolean; port?: string }) => {
    const { demo } = await import('./demo.ts');
    process.exitCode = await demo(options);
  });

declareAskCommands(program, process.env);
declareCheckCommand(program, process.env);
declareDiffCommand(program, process.env);
declareReplayCommand(program);
declareBrakeCommands(program, process.env);
declareKongPluginCommand(program);

program
  .command('version')
  .description('Print the version')
  .action(
    () => void process.stdout.write(`${JSON.stringify({ release: BUILD.version, node: process.versions.node })}\n`),
  );

program.addHelpText('after', '\nFor the flags of the controller: lockstep run --help');

try {
  await program.parseAsync();
} catch (error) {
  printError(messageOf(error));
  process.exitCode = 1;
}
