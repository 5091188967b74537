import { failure } from '../../model/failure.ts';
import { READINESS_GATE } from '../../model/node.ts';
import type { RawObject } from '../../model/ports/cluster.ts';
import type { RequestOf, ResultOf } from '../../model/requests.ts';
import type { ShellDeps } from '../deps.ts';
import type { Handlers } from './handler.ts';
import { secondsTime } from './timestamps.ts';

interface Pod extends RawObject {
  readonly spec?: { readonly readinessGates?: readonly { readonly conditionType: string }[] };
  readonly status?: { readonly conditions?: readonly { readonly type: string; readonly status: string }[] };
}

const OPEN = { status: 'True', reason: 'Serving', message: 'Every worker serves a complete configuration.' };
const SHUT = { status: 'False', reason: 'NotServing', message: 'The gateway serves no complete configuration.' };

function gateOf({ spec, status }: Pod): 'open' | 'shut' | 'absent' {
  if (!spec?.readinessGates?.some(({ conditionType }) => conditionType === READINESS_GATE)) return 'absent';
  return status?.conditions?.find(({ type }) => type === READINESS_GATE)?.status === 'True' ? 'open' : 'shut';
}

export function gateRequests({ cluster, clock }: ShellDeps): Handlers<'gate'> {
  async function attempt({ pod: wanted, open }: RequestOf<'gate'>, signal: AbortSignal): Promise<ResultOf<'gate'>> {
    const { namespace, name, uid } = wanted;
    const read = await cluster.get({ resource: 'Pod', namespace, name }, signal);
    if (!read.ok) return read;
    const pod: Pod = read.object;
    if (pod.metadata.uid !== uid) return failure('not-found', `Pod ${namespace}/${name} has been replaced`);
    const gate = gateOf(pod);
    if (gate === 'absent' || open === undefined || open === (gate === 'open')) return { ok: true, gate };

    const conditions = [
      ...(pod.status?.conditions ?? []).filter(({ type }) => type !== READINESS_GATE),
      { type: READINESS_GATE, ...(open ? OPEN : SHUT), lastTransitionTime: secondsTime(clock.now()) },
    ];
    const written = await cluster.updateStatus('Pod', { ...pod, status: { ...pod.status, conditions } }, signal);
    return written.ok ? { ok: true, gate: open ? 'open' : 'shut' } : written;
  }

  return {
    async gate(request, signal) {
      const first = await attempt(request, signal);
      // The kubelet writes the pod's status at about the same time, so one conflict is retried at once.
      return !first.ok && first.reason === 'conflict' ? attempt(request, signal) : first;
    },
  };
}
