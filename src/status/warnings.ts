import type { StatusVerdict, Verdict } from '../model/verdict.ts';
import { withConditions } from './conditions.ts';
import { describeFault } from './wording.ts';

/**
 * Adds what has no effect in an object, or not the one it asks for, to the message of its `Accepted` condition. Kong's
 * kinds have only `Programmed`.
 */
export function withWarnings(status: StatusVerdict, { key, warnings }: Verdict): StatusVerdict {
  const own = warnings.filter(({ culprit, kind }) => culprit === key && kind === 'invalid');
  if (own.length === 0) return status;

  return withConditions(status, (conditions) => {
    const untold = own.filter((warning) => !conditions.some(({ message }) => message.includes(warning.message)));
    const sentences = new Set(untold.map((warning) => `Warning: ${describeFault(key, warning)}.`));
    const teller = conditions.find(({ type }) => type === 'Accepted') ?? conditions[0];
    return conditions.map((one) =>
      one === teller ? { ...one, message: [one.message, ...sentences].join(' ').trim() } : one,
    );
  });
}
