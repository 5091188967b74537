import { GATEWAY_GROUP } from '../model/kinds.ts';
import type { ParentVerdict } from '../model/verdict.ts';
import { mergeConditions, MAX_MESSAGE_BYTES } from './conditions.ts';
import type { Stamp } from './conditions.ts';
import { clip, fieldsOf, listOf, textOf } from './json.ts';
import type { Fields } from './json.ts';
import type { ReporterSettings } from './settings.ts';
import { signatureOf, signedByAnother } from './signature.ts';

// Installations that share a controller name may use one policy. So each signs its entries, and leaves another's alone.

const MAX_ANCESTORS = 16;

/** The same for every spelling of one ancestorRef. `namespace` is the policy's. */
export function ancestorId(ancestorRef: unknown, namespace: string): string {
  const ref = fieldsOf(ancestorRef);
  const group = textOf(ref['group'], GATEWAY_GROUP).replace(/^core$/, '');
  const where = textOf(ref['namespace']) || namespace;
  return JSON.stringify([group, textOf(ref['kind'], 'Gateway'), where, ref['name'], ref['sectionName']]);
}

export function ownAncestors(status: Fields, settings: ReporterSettings): Fields[] {
  const signature = signatureOf(settings);
  return listOf(status['ancestors']).filter(
    ({ controllerName, conditions }) =>
      controllerName === settings.controllerName &&
      !listOf(conditions).some((condition) => signedByAnother(condition, signature)),
  );
}

/** Puts our entries among the stored ones. Those of others stay in place, and take up room before ours. */
export function mergeAncestors(
  status: Fields,
  verdicts: readonly ParentVerdict[],
  stamp: Stamp,
  namespace: string,
  settings: ReporterSettings,
): Fields[] {
  const signature = signatureOf(settings);
  const room = MAX_MESSAGE_BYTES - Buffer.byteLength(` ${signature}`);
  const entryFor = ({ parentRef, conditions }: ParentVerdict, before: Fields = {}): Fields => {
    const signed = conditions.map((one) => ({
      ...one,
      message: `${clip(one.message, room)} ${signature}`.trimStart(),
    }));
    return {
      ancestorRef: { ...parentRef },
      controllerName: settings.controllerName,
      conditions: mergeConditions(before['conditions'], signed, stamp),
    };
  };

  const own = ownAncestors(status, settings);
  const unplaced = new Map(verdicts.map((verdict) => [ancestorId(verdict.parentRef, namespace), verdict]));
  const kept = listOf(status['ancestors']).flatMap((entry) => {
    if (!own.includes(entry)) return [entry];
    const id = ancestorId(entry['ancestorRef'], namespace);
    const verdict = unplaced.get(id);
    unplaced.delete(id);
    return verdict ? [entryFor(verdict, entry)] : [];
  });
  const added = [...unplaced.values()].slice(0, Math.max(0, MAX_ANCESTORS - kept.length));
  return [...kept, ...added.map((verdict) => entryFor(verdict))];
}
