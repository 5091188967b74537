import { userInfo } from 'node:os';
import type { Command } from 'commander';
import { createKubernetesCluster } from '../adapters/kubernetes/index.ts';
import { brakeName, PAUSED_ANNOTATION, pausedBecause } from '../model/brake.ts';
import type { Failure } from '../model/failure.ts';
import type { ClusterPort } from '../model/ports/cluster.ts';
import { printable } from '../runtime/index.ts';
import { declareFlags, readFlags } from './flags/index.ts';
import type { Environment, FlagName, Flags } from './flags/index.ts';
import { ownNamespaceOf } from './settings.ts';

const SHARED_FLAGS: readonly FlagName[] = ['kubeconfig', 'apiserver-host', 'election-id', 'election-namespace'];
const ATTEMPTS = 5;

export interface Installation {
  readonly namespace: string;
  readonly electionId: string;
}

/** With a mistyped name a pause would seem to succeed, so the installation's Lease or ledger must exist. */
async function assertInstalled(
  cluster: ClusterPort,
  { namespace, electionId }: Installation,
  signal: AbortSignal,
): Promise<void> {
  const found = await Promise.all([
    cluster.get({ resource: 'Lease', namespace, name: electionId }, signal),
    cluster.get({ resource: 'ConfigMap', namespace, name: `${electionId}-ledger` }, signal),
  ]);
  if (found.some(({ ok }) => ok)) return;
  const failed = (found as Failure[]).find(({ reason }) => reason !== 'not-found');
  throw new Error(
    failed?.message ??
      `no installation has the Lease ${namespace}/${electionId}: give its --election-namespace and --election-id`,
  );
}

/** Pauses with a reason, or resumes without. Returns the earlier reason. An existing pause keeps its reason. */
export async function setBrake(
  cluster: ClusterPort,
  installation: Installation,
  reason: string | undefined,
): Promise<string | undefined> {
  const signal = AbortSignal.timeout(30_000);
  const place = { namespace: installation.namespace, name: brakeName(installation.electionId) };
  for (let attempt = 1; ; attempt++) {
    const found = await cluster.get({ resource: 'ConfigMap', ...place }, signal);
    if (!found.ok && found.reason !== 'not-found') throw new Error(found.message);
    if (!found.ok) await assertInstalled(cluster, installation, signal);
    const object = found.ok ? found.object : { apiVersion: 'v1', kind: 'ConfigMap', metadata: place };
    const { annotations: before, ...metadata }: Record<string, unknown> = object.metadata;
    const current = pausedBecause(before);
    if ((current === undefined) === (reason === undefined)) return current;

    const annotations = { ...(before as object), [PAUSED_ANNOTATION]: reason };
    const edited = { ...object, metadata: { ...metadata, ...place, annotations } };
    const written = await cluster[found.ok ? 'update' : 'create']('ConfigMap', edited, signal);
    if (written.ok) return current;
    if (written.reason !== 'conflict' || attempt === ATTEMPTS) throw new Error(written.message);
  }
}

async function act(flags: Flags, env: Environment, reason: string | undefined): Promise<string> {
  const namespace = flags['election-namespace'] || ownNamespaceOf(env);
  if (!namespace) throw new Error('give --election-namespace: the namespace that Lockstep runs in');
  const { kubeconfig, 'apiserver-host': apiserverHost, 'apiserver-qps': qps, 'apiserver-burst': burst } = flags;
  const cluster = createKubernetesCluster({ kubeconfig, apiserverHost, qps, burst });
  const installation = { namespace, electionId: flags['election-id'] };
  const before = await setBrake(cluster, installation, reason).finally(() => cluster.close());
  if (reason === undefined) return before ? 'Resumed. The paused edits now take effect.' : 'It was not paused.';
  return before
    ? `It is paused already: ${before}`
    : 'Paused. Edits wait for "lockstep resume", while endpoints and new pods still flow.';
}

function whoAmI(env: Environment): string {
  try {
    return env['POD_NAME'] ?? userInfo().username;
  } catch {
    return 'someone';
  }
}

export function declareBrakeCommands(program: Command, env: Environment): void {
  const say = (line: string): void => void process.stdout.write(`${printable(line)}\n`);
  const isShared = ({ name }: { name: FlagName }): boolean => SHARED_FLAGS.includes(name);
  const pause = program
    .command('pause')
    .description('Pause every edit to the configuration, while endpoints and new pods still flow')
    .argument('[reason...]', 'shown in the logs and the inspector');
  const givenToPause = declareFlags(pause, isShared);
  pause.action(async (words: string[]) => {
    const reason = `${words.join(' ') || 'no reason given'} (${whoAmI(env)}, ${new Date().toISOString()})`;
    say(await act(readFlags(givenToPause, env), env, reason));
  });

  const resume = program.command('resume').description('End a pause, so that the paused edits take effect');
  const givenToResume = declareFlags(resume, isShared);
  resume.action(async () => say(await act(readFlags(givenToResume, env), env, undefined)));
}
