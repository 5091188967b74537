import { describeKey } from '../model/keys.ts';
import type { KongError } from '../model/ports/kong.ts';
import type { Entry } from './history.ts';
import { count, listProblems } from './text.ts';
import { describeFault, describeProblem, effectOfHold } from './wording.ts';

const LIFECYCLE = {
  discovered: 'was discovered',
  pending: 'does not answer on its Admin API',
  ready: 'answers on its Admin API',
  terminating: 'is terminating',
  gone: 'is gone',
};

const ORDERS = { pause: 'Edits are paused', rollback: 'Edits are rolled back', resume: 'Some edits are resumed' };

function inWords(entry: Entry, mostProblems: number): string | undefined {
  const reasons = (errors: readonly KongError[]): string =>
    listProblems(errors.map(describeProblem), mostProblems) || 'no reason given';
  switch (entry.what) {
    case 'started':
      return 'The process started';
    case 'stopping':
      return 'The process was told to stop';
    case 'loaded':
      return `Loaded ${entry.objects} objects`;
    case 'edited':
      return `${describeKey(entry.key)} was written${entry.generation > 0 ? ` (generation ${entry.generation})` : ''}`;
    case 'deleted':
      return `${describeKey(entry.key)} was deleted`;
    case 'vetted':
      return `Kong's schemas ${entry.objections.length > 0 ? `refused the change: ${reasons(entry.objections)}` : 'passed the change'}`;
    case 'revision':
      return `Revision ${entry.revision} is wanted${entry.endpointsOnly ? ' (endpoints only)' : ''}`;
    case 'held': {
      const { hold } = entry;
      const faults = hold.faults.map((fault) => describeFault(fault, hold.key));
      return `${describeKey(hold.key)} ${effectOfHold(hold)}: ${listProblems(faults, mostProblems)}`;
    }
    case 'released':
      return `${describeKey(entry.key)} was released`;
    case 'warning':
      return `${describeKey(entry.key)} has a warning: ${describeFault(entry.warning, entry.key)}`;
    case 'gateway':
      return LIFECYCLE[entry.state];
    case 'drifted':
      return entry.empty ? 'has lost its configuration' : 'runs another configuration';
    case 'pushed': {
      if (entry.delta) return `took revision ${entry.revision} as a delta (${entry.durationMs} ms)`;
      const step = entry.build.includes('-after-') ? 'a step towards ' : '';
      return `${entry.reloaded ? 'loaded' : 'already had'} ${step}revision ${entry.revision} (${entry.durationMs} ms)`;
    }
    case 'push-rejected':
      return `rejected revision ${entry.revision}: ${reasons(entry.objections)}`;
    case 'push-failed':
      return `could not be sent revision ${entry.revision}: ${entry.failure.message}`;
    case 'serving':
      return `serves revision ${entry.revision}${entry.confirmed ? '' : ' (unconfirmed)'}`;
    case 'incompatible':
      return `is incompatible: ${entry.why}`;
    case 'provisioned':
      return `${entry.object.replace('/', ' ')} was ${entry.wrote}`;
    case 'left-alone':
      return entry.leftAlone ? 'is left alone, as an annotation on its pod asks' : 'is no longer left alone';
    case 'leadership':
      return `This replica ${entry.leading ? 'leads' : 'does not lead'}: ${entry.why}`;
    case 'pushes-held':
      return `No edit is pushed: ${entry.why}`;
    case 'weakened':
      return `A promise is weakened: ${entry.weakness.problem}`;
    case 'watch-failing':
      return `The watch of ${entry.watch} is failing: ${entry.failure.message}`;
    case 'watch-recovered':
      return `The watch of ${entry.watch} has recovered`;
    case 'list-unpaged':
      return `The pages of ${entry.watch} expired, so it is listed in one answer`;
    case 'kind-absent':
      return `${entry.watch} is not installed`;
    case 'call-failing':
      return `The call ${entry.call} keeps failing: ${entry.failure.message}`;
    case 'brake':
      return entry.reason === undefined ? 'The pause has ended' : `${ORDERS[entry.verb ?? 'pause']}: ${entry.reason}`;
    case 'fleet':
      return `A dedicated fleet has ${entry.state}`;
    case 'bisecting':
      return `Kong named no culprit, so ${count(entry.suspects, 'change')} will be searched for it`;
    default:
      entry satisfies never;
      return undefined;
  }
}

/**
 * An entry in words. If it is about a gateway, they are to follow that gateway's name. An entry of another build that
 * this one does not understand is shown as it was recorded.
 */
export function describeEntry(entry: Entry, mostProblems = Infinity): string {
  const { what, seq: _, at: __, ...fields } = entry;
  const asRecorded = `${what} ${JSON.stringify(fields)}`;
  try {
    return inWords(entry, mostProblems) ?? asRecorded;
  } catch {
    return asRecorded;
  }
}
