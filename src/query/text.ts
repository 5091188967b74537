import { selectsAll } from '../model/brake.ts';
import type { Order, Selection } from '../model/brake.ts';
import { describeKey } from '../model/keys.ts';

const NAMES_SHOWN = 5;

export function count(number: number, noun: string): string {
  return `${number.toLocaleString('en')} ${noun}${number === 1 ? '' : 's'}`;
}

export function listNames(names: readonly string[], most = NAMES_SHOWN): string {
  return names.slice(0, most).join(', ') + (names.length > most ? ` and ${names.length - most} more` : '');
}

export function listProblems(problems: readonly string[], most: number): string {
  return problems.slice(0, most).join('; ') + (problems.length > most ? `; and ${problems.length - most} more` : '');
}

export function firstAndCount([first, ...others]: readonly string[]): string {
  return `${first}${others.length > 0 ? ` (and ${others.length} more)` : ''}`;
}

export function describeSelection(selection: Selection): string {
  const names = [...selection.namespaces.map((name) => `namespace ${name}`), ...selection.objects.map(describeKey)];
  return selectsAll(selection) ? 'everything' : listNames(names);
}

export function describeOrder(order: Order): string {
  const verb = { pause: 'Paused', rollback: 'Rolled back', resume: 'Resumed' }[order.verb];
  return `${verb} ${describeSelection(order)}${order.to === undefined ? '' : ` to change ${order.to}`}`;
}

export function duration(ms: number): string {
  const seconds = Math.floor(ms / 1000);
  if (seconds < 1) return 'under 1 s';
  if (seconds < 120) return `${seconds} s`;
  return seconds < 7200 ? `${Math.floor(seconds / 60)} min` : `${Math.floor(seconds / 3600)} h`;
}

/** A replica's identity is its pod's name, and after `_` a part that differs at each start. */
export const podOfReplica = (identity: string): string => identity.replace(/_.*/, '');
