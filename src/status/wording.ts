import type { PausedEdit } from '../model/brake.ts';
import { describeKey } from '../model/keys.ts';
import type { ObjectKey } from '../model/keys.ts';
import type { Note } from '../model/notes.ts';
import type { ClusterObject } from '../model/objects/index.ts';
import type { Fault } from '../model/overlay.ts';
import type { RequestOf } from '../model/requests.ts';
import type { Hold } from '../model/verdict.ts';
import type { Complaint } from './complaints.ts';
import { clip } from './json.ts';

export type EventRequest = RequestOf<'record-event'>;
export type PushNote = Extract<Note, { what: 'pushed' | 'push-rejected' | 'push-failed' }>;

const MAX_MESSAGE_BYTES = 1_024;
const MAX_CAUSE_BYTES = 900;
const MAX_EVENTS_PER_OBJECT = 5;

export function describeFault(key: ObjectKey, { culprit, field, message }: Fault): string {
  const problem = field ? `invalid ${field}: ${message}` : message;
  const cause = describeKey(culprit);
  return culprit === key || problem.includes(cause) ? problem : `${cause}: ${problem}`;
}

function describeHold({ state, servedGeneration }: Hold): string {
  if (state === 'closed') return 'failing closed until this is fixed';
  if (state === 'waiting') return 'nothing of it is served yet';
  return `${servedGeneration === undefined ? 'an earlier version' : `generation ${servedGeneration}`} is still served`;
}

/** The Warnings that an object's owner should find on it. */
export function eventsAbout(object: ClusterObject, { key, told, warnings }: Complaint): EventRequest[] {
  const { apiVersion, kind, namespace, name, uid } = object;
  const warn = (fault: Fault | undefined, hold?: Hold): EventRequest => {
    const cause = fault ? clip(describeFault(key, fault), MAX_CAUSE_BYTES) : 'held back';
    return {
      type: 'record-event',
      subject: { apiVersion, kind, namespace, name, uid },
      severity: 'Warning',
      reason: fault?.kind === 'rejected' ? 'KongConfigurationApplyFailed' : 'KongConfigurationTranslationFailed',
      message: hold ? `${cause} (${describeHold(hold)})` : cause,
    };
  };
  const held = told ? (told.faults.length > 0 ? told.faults : [undefined]).map((fault) => warn(fault, told)) : [];
  const distinct = new Map([...held, ...warnings.map((fault) => warn(fault))].map((event) => [event.message, event]));
  return [...distinct.values()].slice(0, MAX_EVENTS_PER_OBJECT);
}

export function eventAboutPause({
  object: { apiVersion, kind, namespace, name, uid },
  notice,
}: PausedEdit): EventRequest {
  return {
    type: 'record-event',
    subject: { apiVersion, kind, namespace, name, uid },
    severity: 'Warning',
    reason: 'KongConfigurationPaused',
    message: clip(notice, MAX_MESSAGE_BYTES),
  };
}

function describePush(note: PushNote): string {
  if (note.what === 'pushed') return `Applied the configuration to ${note.url}`;
  if (note.what === 'push-failed') return `Could not apply the configuration to ${note.url}: ${note.failure.message}`;
  return `Kong at ${note.url} rejected the configuration`;
}

export function eventAboutPush(pod: { namespace: string; name: string }, note: PushNote): EventRequest {
  const succeeded = note.what === 'pushed';
  return {
    type: 'record-event',
    subject: { apiVersion: 'v1', kind: 'Pod', namespace: pod.namespace, name: pod.name },
    severity: succeeded ? 'Normal' : 'Warning',
    reason: `${note.fallback ? 'Fallback' : ''}KongConfiguration${succeeded ? 'Succeeded' : 'ApplyFailed'}`,
    message: clip(describePush(note), MAX_MESSAGE_BYTES),
  };
}
