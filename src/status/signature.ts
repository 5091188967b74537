import { digestOf } from '../model/digest.ts';
import type { Condition } from '../model/verdict.ts';
import { findCondition, hasOwnType, MAX_MESSAGE_BYTES, mergeConditions } from './conditions.ts';
import type { Stamp } from './conditions.ts';
import { clip, textOf } from './json.ts';
import type { Fields } from './json.ts';
import type { ReporterSettings } from './settings.ts';

// Kong's kinds have one list of conditions, however many installations use the object. So each signs what it writes,
// and overwrites another's condition for the same generation only with one of higher weight, so they cannot do so forever.

const WEIGHT: Readonly<Record<string, number>> = { Unknown: 0, True: 1, False: 2 };
const SIGNATURE = /\(installation [^()]*\)$/;

/** Each fleet signs for itself, even where --gateway-to-reconcile names a dedicated fleet's Gateway. */
export function signatureOf(settings: ReporterSettings): string {
  const { controllerName, ingressClass, onlyGateway, publishService, dedicated } = settings;
  const digest = digestOf([controllerName, ingressClass, onlyGateway, dedicated ? 'dedicated' : publishService]).slice(
    0,
    6,
  );
  return `(installation ${ingressClass.replaceAll(/[()]/g, '')}-${digest})`;
}

function signerOf(condition: Fields): string | undefined {
  return SIGNATURE.exec(textOf(condition['message']))?.[0];
}

export function signedByAnother(condition: Fields, signature: string): boolean {
  return (signerOf(condition) ?? signature) !== signature;
}

/** With no judgements, only what we signed is taken away. */
export function mergeSigned(
  stored: unknown,
  judgements: readonly Condition[],
  stamp: Stamp,
  signature: string,
): Fields[] {
  const prevails = ({ type, status }: Condition): boolean => {
    const rival = findCondition(stored, type);
    if (!rival || !signedByAnother(rival, signature) || rival['observedGeneration'] !== stamp.generation) return true;
    return (WEIGHT[status] ?? 0) > (WEIGHT[textOf(rival['status'])] ?? 0);
  };
  const room = MAX_MESSAGE_BYTES - Buffer.byteLength(` ${signature}`);
  const signed = judgements
    .filter(prevails)
    .map((judgement) => ({ ...judgement, message: `${clip(judgement.message, room)} ${signature}`.trimStart() }));
  return mergeConditions(stored, signed, stamp, (condition) => {
    const signer = signerOf(condition);
    return signer ? signer === signature : judgements.length > 0 && hasOwnType(condition);
  });
}
