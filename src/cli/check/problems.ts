import { lineOf, type Manifest } from '../../adapters/files/index.ts';
import { groupBy } from '../../model/group.ts';
import { describeKey, parseKey, type ObjectKey } from '../../model/keys.ts';
import { causeOf, isPlugin, type ObjectFault } from '../../query/index.ts';
import { MAX_MATCHES } from '../../translate/annotations/matches.ts';
import { withoutSortMarks } from '../../translate/kong/traditional/kong-order.ts';
import { referencesOf } from './references.ts';
import type { AffectedObject, Place, Problem } from './report.ts';

export type Manifests = ReadonlyMap<ObjectKey, Manifest>;

const ASSUMED_AS: Record<string, string> = { Secret: 'secrets', Service: 'services', KongPlugin: 'plugins' };

function placeOf(manifest: Manifest, field?: string): Place {
  return {
    file: manifest.file,
    line: field ? lineOf(manifest, field) : manifest.line,
    object: describeKey(manifest.key),
  };
}

/** A problem that affects no other object. */
export function problemAt(
  severity: Problem['severity'],
  manifest: Manifest,
  field: string | undefined,
  message: string,
  hint?: string,
): Problem {
  return { severity, ...placeOf(manifest, field), field, message, hint, takesDown: [] };
}

/** Maps a fault's field to the manifest's. The fault may name one of Kong's fields, or begin its message with one. */
function inManifestsTerms({ culprit, kind, field, message, parts, partFields }: ObjectFault): {
  field?: string;
  message: string;
} {
  if (kind !== 'rejected') {
    const [, leading, rest = message] = (!field && /^([a-z]\w*(?:[.[][^\s:]+)?): (.*)$/s.exec(message)) || [];
    return { field: field ?? leading, message: rest };
  }
  if (isPlugin(parseKey(culprit))) {
    // Kong counts from 1.
    const own =
      field === 'name' ? 'plugin' : field?.replaceAll(/\.(\d+)(?=\.|$)/g, (_, place) => `[${Number(place) - 1}]`);
    return { field: own, message: `Kong refuses it: ${message}` };
  }
  // A rule is blamed whole until Kong has named the match.
  const part = parts?.find((one) => one.includes('.')) ?? parts?.[0] ?? '';
  const [, rule, match] = /^(\d+)\.(\d+)$/.exec(part) ?? [];
  return {
    field: partFields?.[part] ?? (rule && `spec.rules[${rule}].matches[${Number(match) % MAX_MATCHES}]`),
    message: `Kong refuses it: ${withoutSortMarks(message)}`,
  };
}

/** Where to fix it: in the culprit, or if that is not in the input, in the first object that names it. */
function locate(
  faults: readonly [ObjectFault, ...ObjectFault[]],
  manifests: Manifests,
): { manifest: Manifest; field?: string; message: string } | undefined {
  const [first] = faults;
  const manifest = manifests.get(first.culprit);
  if (manifest) return { manifest, ...inManifestsTerms(first) };
  const places = faults.flatMap(({ subject }) => {
    const referrer = manifests.get(subject);
    const reference = referrer && referencesOf(referrer.object).find(({ key }) => key === first.culprit);
    return referrer ? [{ manifest: referrer, field: reference?.field, message: first.message }] : [];
  });
  return places.find(({ field }) => field) ?? places[0];
}

function hintFor(
  manifest: Manifest,
  field: string | undefined,
  message: string,
  manifests: Manifests,
): string | undefined {
  if (!message.includes('does not exist')) return undefined;
  const missing = referencesOf(manifest.object).find(
    (one) => one.field.startsWith(field ?? '') && !manifests.has(one.key),
  );
  const flag = missing && ASSUMED_AS[parseKey(missing.key).kind];
  return flag && `if it is kept elsewhere, add its file to the paths, or give --assume ${flag}`;
}

/** One problem for each cause, with the other objects that it shows on. */
export function problemsOf(faults: readonly ObjectFault[], manifests: Manifests): Problem[] {
  // A route that only lacks a working listener is listed under its Gateway's fault.
  const atGateways = new Map(
    faults
      .filter(({ effect }) => effect !== 'none')
      .reverse()
      .map((fault) => [fault.subject, fault]),
  );
  const byCause = groupBy(
    faults.toSorted((a, b) => Number(!!a.gateway) - Number(!!b.gateway)),
    (fault) => causeOf((fault.gateway && manifests.has(fault.gateway) && atGateways.get(fault.gateway)) || fault),
  );

  return [...byCause.values()].flatMap((sharing): Problem[] => {
    const found = locate(sharing, manifests);
    if (!found) return [];
    const { manifest, field, message } = found;
    const harmful = sharing.filter(({ effect }) => effect !== 'none');
    const takesDown = [...new Map(harmful.map((fault) => [fault.subject, fault])).values()].flatMap(
      ({ subject, effect }): AffectedObject[] => {
        const other = subject === manifest.key ? undefined : manifests.get(subject);
        return other ? [{ ...placeOf(other), effect: effect === 'held' ? 'closed' : 'impaired' }] : [];
      },
    );
    const severity = harmful.length > 0 ? 'error' : 'warning';
    return [
      { ...problemAt(severity, manifest, field, message, hintFor(manifest, field, message, manifests)), takesDown },
    ];
  });
}
