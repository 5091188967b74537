import type { Note } from '../../src/model/notes.ts';
import type { Request } from '../../src/model/requests.ts';
import type { Step } from './replica.ts';
import type { Scene } from './scene.ts';

const UNTOLD_FIELDS = ['what', 'fleet', 'url', 'bytes', 'durationMs', 'build', 'remedy'];
const LONGEST_VALUE = 140;

function spellNote(note: Note): string {
  const fields = Object.entries(note).filter(([name]) => !UNTOLD_FIELDS.includes(name));
  const spelt = fields.map(([name, value]) => `${name}=${JSON.stringify(value)?.slice(0, LONGEST_VALUE)}`);
  return [note.what, ...spelt].join(' ');
}

function spellRequest(request: Request): string | undefined {
  if (request.type === 'post') return `posts ${request.build.replace(/\/[^/]*/, '')} to ${request.node.url}`;
  if (request.type === 'gate') return `asks for the gate of ${request.pod.name} to be open=${request.open}`;
  return request.type === 'save-ledger' ? 'saves the ledger' : undefined;
}

/** Puts into the transcript what a replica learned of objects, and what it did about gateways. */
export function narrate(scene: Scene, who: string, { input, commands }: Step): void {
  if (input.type === 'objects' && input.changes.some((change) => change.deleted ?? change.object)) {
    const told = input.changes.filter((change) => change.deleted ?? change.object);
    scene.tell(who, () => `hears of ${told.map(({ key, deleted }) => (deleted ? `no ${key}` : key)).join(', ')}`);
  }
  for (const command of commands) {
    if (command.type === 'note') scene.tell(who, () => spellNote(command.note));
    const spelt = command.type === 'request' && spellRequest(command.request);
    if (spelt) scene.tell(who, spelt);
  }
}
