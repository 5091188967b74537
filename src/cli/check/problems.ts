import { lineOf, type Manifest } from '../../adapters/files/index.ts';
import { describeKey, parseKey, type ObjectKey } from '../../model/keys.ts';
import { causeOf, isPlugin, type Issue } from '../../runtime/dry-run/index.ts';
import { MAX_MATCHES } from '../../translate/annotations/matches.ts';
import { withoutSortMarks } from '../../translate/kong/traditional/kong-order.ts';
import type { Casualty, Place, Problem } from './report.ts';
import { referencesOf } from './stand-ins.ts';

export type Manifests = ReadonlyMap<ObjectKey, Manifest>;

const ASSUMED_AS: Record<string, string> = { Secret: 'secrets', Service: 'services', KongPlugin: 'plugins' };

export function placeOf(manifest: Manifest, field?: string): Place {
  return {
    file: manifest.file,
    line: field ? lineOf(manifest, field) : manifest.line,
    object: describeKey(manifest.key),
  };
}

/** The field of the manifest, where the issue gives one of Kong's, or has it at the start of its message. */
function inManifestsTerms({ culprit, kind, field, message, parts, partFields }: Issue): {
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

/** Where to mend it: in the culprit, or if that is not in the input, in the first object that names it. */
function locate(
  issues: readonly Issue[],
  manifests: Manifests,
): { manifest: Manifest; field?: string; message: string } | undefined {
  const [first] = issues;
  if (!first) return undefined;
  const manifest = manifests.get(first.culprit);
  if (manifest) return { manifest, ...inManifestsTerms(first) };
  const places = issues.flatMap(({ subject }) => {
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
export function problemsOf(issues: readonly Issue[], manifests: Manifests): Problem[] {
  // A route that only lacks a working listener is a casualty of what is wrong with its Gateway.
  const atGateways = new Map(
    issues
      .filter(({ effect }) => effect !== 'none')
      .reverse()
      .map((issue) => [issue.subject, issue]),
  );
  const byCause = new Map<string, Issue[]>();
  for (const issue of issues.toSorted((a, b) => Number(!!a.gateway) - Number(!!b.gateway))) {
    const cause = causeOf((issue.gateway && manifests.has(issue.gateway) && atGateways.get(issue.gateway)) || issue);
    const sharing = byCause.get(cause) ?? [];
    byCause.set(cause, sharing);
    sharing.push(issue);
  }

  return [...byCause.values()].flatMap((sharing): Problem[] => {
    const found = locate(sharing, manifests);
    if (!found) return [];
    const { manifest, field, message } = found;
    const harmful = sharing.filter(({ effect }) => effect !== 'none');
    const takesDown = [...new Map(harmful.map((issue) => [issue.subject, issue])).values()].flatMap(
      ({ subject, effect }): Casualty[] => {
        const other = subject === manifest.key ? undefined : manifests.get(subject);
        return other ? [{ ...placeOf(other), effect: effect === 'held' ? 'closed' : 'impaired' }] : [];
      },
    );
    const severity = harmful.length > 0 ? 'error' : 'warning';
    return [
      {
        severity,
        ...placeOf(manifest, field),
        field,
        message,
        hint: hintFor(manifest, field, message, manifests),
        takesDown,
      },
    ];
  });
}
