import { once } from 'node:events';
import { listen } from '../../adapters/http/index.ts';
import { ASSETS, checkAccess, guard, inspectorRoutes, ReplaySource } from '../../inspector/index.ts';
import { readFlags } from '../flags/index.ts';
import { shutdownSignal } from '../signals.ts';
import { momentIn, openRuns } from './open.ts';
import { warn } from '../terminal.ts';
import type { Terminal } from '../terminal.ts';

export interface UiOptions {
  readonly ui?: true;
  readonly run?: string;
  readonly at?: string;
  readonly inspectorBindAddress: string;
  readonly inspectorToken?: string;
}

/** Serves one run of a journal in the inspector until Ctrl-C. Throws one line when it cannot. */
export async function serveJournal(path: string, options: UiOptions, terminal: Terminal): Promise<number> {
  const { 'inspector-bind-address': address, 'inspector-token': token } = readFlags(
    { 'inspector-bind-address': options.inspectorBindAddress, 'inspector-token': options.inspectorToken },
    {},
  );
  if (address === 'off') throw new Error('--ui needs an address to listen on');
  const access = { host: address.host, token };
  checkAccess(access);

  const { run, point, caveats } = momentIn(await openRuns(path, options.run, terminal), options.at);
  const at = 'at' in point ? point.at : run.steps.find(({ seq }) => seq === point.seq)?.input.at;

  const shutdown = shutdownSignal();
  const server = await listen('the inspector', address, (app) => {
    guard(app, access);
    inspectorRoutes(app, { source: new ReplaySource(run, caveats), assets: ASSETS });
  });
  warn(terminal, caveats);
  terminal.stdout.write(`The inspector is at ${server.url}/${at ? `#/fleet?at=${at}` : ''} until you press Ctrl-C.\n`);
  if (!shutdown.aborted) await once(shutdown, 'abort');
  await server.close();
  return 0;
}
