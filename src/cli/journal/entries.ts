import { describeFault, effectOf } from '../../journal/index.ts';
import type { Entry } from '../../journal/index.ts';
import { describeKey } from '../../model/keys.ts';
import { DEFAULT_FLEET } from '../../model/node.ts';
import type { KongError } from '../../model/ports/kong.ts';
import { counted } from './terminal.ts';

const objected = (objections: readonly KongError[]): string =>
  objections.map(({ field, message }) => (field ? `${field}: ${message}` : message)).join('; ') || 'no reason given';

const isStep = (build: string): boolean => build.includes('-after-');

function inWords(entry: Entry): string | undefined {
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
      return `Kong's schemas ${entry.objections.length > 0 ? `refused the change: ${objected(entry.objections)}` : 'passed the change'}`;
    case 'revision':
      return `Revision ${entry.revision} is wanted${entry.endpointsOnly ? ' (endpoints only)' : ''}`;
    case 'held':
      return `${describeKey(entry.hold.key)} ${effectOf(entry.hold)}: ${entry.hold.faults.map((fault) => describeFault(fault, entry.hold.key)).join('; ')}`;
    case 'released':
      return `${describeKey(entry.key)} was released`;
    case 'warning':
      return `${describeKey(entry.key)} has a warning: ${describeFault(entry.warning, entry.key)}`;
    case 'gateway':
      return `${entry.gateway} is ${entry.state}`;
    case 'drifted':
      return `${entry.gateway} was found ${entry.empty ? 'empty' : 'with another configuration'}`;
    case 'pushed':
      return `${entry.gateway} ${entry.reloaded ? 'loaded' : 'already had'} ${isStep(entry.build) ? 'a step towards ' : ''}revision ${entry.revision} (${entry.durationMs} ms)`;
    case 'push-rejected':
      return `${entry.gateway} rejected revision ${entry.revision}: ${objected(entry.objections)}`;
    case 'push-failed':
      return `The push of revision ${entry.revision} to ${entry.gateway} failed: ${entry.failure.message}`;
    case 'serving':
      return `${entry.gateway} serves revision ${entry.revision}${entry.confirmed ? '' : ' (unconfirmed)'}`;
    case 'incompatible':
      return `${entry.gateway} is incompatible: ${entry.why}`;
    case 'leadership':
      return `This replica ${entry.leading ? 'leads' : 'does not lead'}: ${entry.why}`;
    case 'pushes-held':
      return `Pushes are held: ${entry.why}`;
    case 'weakened':
      return `A promise is weakened: ${entry.weakness.problem}`;
    case 'watch-failing':
      return `The watch of ${entry.watch} is failing: ${entry.failure.message}`;
    case 'watch-recovered':
      return `The watch of ${entry.watch} has recovered`;
    case 'kind-absent':
      return `${entry.watch} is not installed`;
    case 'call-failing':
      return `The call ${entry.call} keeps failing: ${entry.failure.message}`;
    case 'brake':
      return entry.reason === undefined ? 'The pause has ended' : `Edits are paused: ${entry.reason}`;
    case 'fleet':
      return `A dedicated fleet has ${entry.state}`;
    case 'left-alone':
      return `${entry.gateway} is ${entry.leftAlone ? '' : 'no longer '}left alone`;
    case 'bisecting':
      return `Kong named no culprit, so ${counted(entry.suspects, 'change')} will be searched for it`;
    default:
      entry satisfies never;
      return undefined;
  }
}

/** An entry that only another build knows, or shaped differently, is shown as it was recorded. */
export function describeEntry(entry: Entry): string {
  const { what, seq: _, at: __, ...fields } = entry;
  const asRecorded = `${what} ${JSON.stringify(fields)}`;
  try {
    const words = inWords(entry);
    const fleet = 'fleet' in entry && entry.fleet !== DEFAULT_FLEET ? ` (fleet ${entry.fleet})` : '';
    return words === undefined ? asRecorded : words + fleet;
  } catch {
    return asRecorded;
  }
}
