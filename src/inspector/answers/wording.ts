import type { Entry } from '../../journal/index.ts';
import { describeKey } from '../../model/keys.ts';
import type { ObjectKey } from '../../model/keys.ts';
import type { Fault } from '../../model/overlay.ts';
import type { MarkKind, TimelineEvent } from '../api.ts';
import { fateOfHold } from './fates.ts';

const PROBLEMS_TOLD = 3;

const KINDS: Partial<Record<Entry['what'], MarkKind>> = {
  edited: 'change',
  deleted: 'change',
  revision: 'revision',
  pushed: 'push',
  'push-rejected': 'rejection',
  incompatible: 'rejection',
  'push-failed': 'failure',
  'watch-failing': 'failure',
  'call-failing': 'failure',
  'pushes-held': 'failure',
  drifted: 'failure',
  held: 'failure',
  brake: 'brake',
  'left-alone': 'brake',
};

const LIFECYCLE = {
  discovered: 'was discovered',
  pending: 'does not answer on its Admin API',
  ready: 'answers on its Admin API',
  terminating: 'is terminating',
  gone: 'is gone',
};

function problems(all: readonly { readonly field?: string; readonly message: string }[]): string {
  const told = all.slice(0, PROBLEMS_TOLD).map(({ field, message }) => (field ? `${field}: ${message}` : message));
  return (
    told.join('; ') + (all.length > told.length ? `; and ${all.length - told.length} more` : '') || 'no reason given'
  );
}

/** A dependant passes on the words of its culprit, which would read as its own. */
function faultsOf(key: ObjectKey, faults: readonly Fault[]): string {
  return problems(
    faults.map((fault) =>
      fault.culprit === key || fault.message.includes(describeKey(fault.culprit))
        ? fault
        : { message: `${describeKey(fault.culprit)} is broken: ${problems([fault])}` },
    ),
  );
}

function textOf(entry: Entry): string {
  switch (entry.what) {
    case 'started':
      return 'The controller started';
    case 'stopping':
      return 'The controller is stopping';
    case 'loaded':
      return `All ${entry.objects} objects are loaded`;
    case 'edited':
      return `${describeKey(entry.key)} was made or changed`;
    case 'deleted':
      return `${describeKey(entry.key)} was deleted`;
    case 'vetted':
      return entry.objections.length > 0
        ? `Kong refused a change before it was pushed: ${problems(entry.objections)}`
        : "What is to be pushed next has passed Kong's schema checks";
    case 'revision':
      return `Revision ${entry.revision} is wanted${entry.endpointsOnly ? ' (endpoints only)' : ''}`;
    case 'gateway':
      return LIFECYCLE[entry.state];
    case 'drifted':
      return entry.empty ? 'has lost its configuration' : 'runs another configuration';
    case 'pushed':
      return `${entry.reloaded ? 'loaded' : 'already had'} revision ${entry.revision}, in ${entry.durationMs} ms`;
    case 'push-rejected':
      return `rejected revision ${entry.revision}: ${problems(entry.objections)}`;
    case 'push-failed':
      return `could not be sent revision ${entry.revision}: ${entry.failure.message}`;
    case 'serving':
      return `serves revision ${entry.revision}${entry.confirmed ? '' : ' (unconfirmed)'}`;
    case 'incompatible':
      return `is incompatible: ${entry.why}`;
    case 'bisecting':
      return `Kong named no culprit, so ${entry.suspects} changes are searched`;
    case 'pushes-held':
      return `Nothing new is pushed: ${entry.why}`;
    case 'held':
      return `${describeKey(entry.hold.key)} is ${fateOfHold(entry.hold)}: ${faultsOf(entry.hold.key, entry.hold.faults)}`;
    case 'released':
      return `${describeKey(entry.key)} is no longer held back`;
    case 'warning':
      return `Warning for ${describeKey(entry.key)}: ${faultsOf(entry.key, [entry.warning])}`;
    case 'watch-failing':
      return `The watch on ${entry.watch} is failing: ${entry.failure.message}`;
    case 'watch-recovered':
      return `The watch on ${entry.watch} has recovered`;
    case 'kind-absent':
      return `${entry.watch} is not installed`;
    case 'leadership':
      return `${entry.leading ? 'Leading' : 'Not leading'}: ${entry.why}`;
    case 'call-failing':
      return `${entry.call} keeps failing: ${entry.failure.message}`;
    case 'brake':
      return entry.reason === undefined ? 'The pause has ended' : `Paused: ${entry.reason}`;
    case 'left-alone':
      return entry.leftAlone ? 'is left alone, as an annotation on its pod asks' : 'is no longer left alone';
    case 'fleet':
      return `A dedicated fleet has ${entry.state}`;
    case 'weakened':
      return `A promise is weakened: ${entry.weakness.problem}`;
    // It has no words of its own here, or comes from the journal of another build.
    default:
      return (entry as Entry).what;
  }
}

export function kindOf(entry: Entry): MarkKind {
  return entry.what === 'vetted' && entry.objections.length > 0 ? 'rejection' : (KINDS[entry.what] ?? 'note');
}

export function eventOf(entry: Entry): TimelineEvent {
  const gateway = 'gateway' in entry ? entry.gateway : undefined;
  const fleet = 'fleet' in entry ? entry.fleet : undefined;
  return { at: entry.at, kind: kindOf(entry), fleet, gateway, text: textOf(entry) };
}
