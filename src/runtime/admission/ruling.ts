import type { Ruling } from '../../adapters/http/admission.ts';
import { describeKey, keyOf, parseKey } from '../../model/keys.ts';
import type { ClusterObject } from '../../model/objects/index.ts';
import { causeOf, isPlugin, type Issue } from '../dry-run/index.ts';

const PROBLEMS_SHOWN = 5;

export const CREDENTIAL_LABEL = 'konghq.com/credential';

const isClash = ({ kind, field }: Issue): boolean => kind === 'conflict' && field === 'credentials';

/** Wrong whatever else is applied later, unlike a reference that leads nowhere yet. */
function isMistake(issue: Issue, all: readonly Issue[]): boolean {
  if (!['invalid', 'conflict', 'rejected'].includes(issue.kind)) return false;
  if (issue.effect === 'held' || isClash(issue)) return true;
  // The Ingress that has the path may be about to go, as when one is renamed.
  if (issue.kind === 'conflict') return false;
  // Some rules can be served only once all their backends exist.
  const lacksBackend = (rule: number): boolean =>
    all.some(({ field, effect }) => effect !== 'held' && field?.startsWith(`spec.rules[${rule}].backendRefs`));
  return issue.rules?.some((rule) => !lacksBackend(rule)) ?? false;
}

/** A Secret has no mistakes of its own but as a credential, or as the edit that breaks a working plugin. */
function isSecretsDoing(secret: ClusterObject, issue: Issue, before: readonly Issue[]): boolean {
  if (issue.culprit === keyOf(secret)) return CREDENTIAL_LABEL in secret.labels;
  const worked = !before.some(({ subject, effect }) => subject === issue.culprit && effect === 'held');
  return isClash(issue) || (isPlugin(parseKey(issue.culprit)) && worked);
}

/** Only a mistake that this very write brings in refuses it, so a broken object can still be labelled or mended in part. */
export function rulingOn(object: ClusterObject, before: readonly Issue[], after: readonly Issue[]): Ruling {
  const key = keyOf(object);
  const known = new Set(before.map(causeOf));
  const fresh = after.filter((issue) => !known.has(causeOf(issue)));
  const refusing = fresh.filter(
    (issue) =>
      isMistake(issue, after) &&
      (object.kind === 'Secret' ? isSecretsDoing(object, issue, before) : issue.culprit === key),
  );
  const describe = ({ culprit, field, message }: Issue): string => {
    const other = culprit === key || message.includes(describeKey(culprit)) ? undefined : describeKey(culprit);
    return [other, field, message].filter(Boolean).join(': ');
  };
  if (refusing.length > 0) {
    const problems = [...new Set(refusing.map(describe))];
    const more = problems.length > PROBLEMS_SHOWN ? [`and ${problems.length - PROBLEMS_SHOWN} more`] : [];
    const refusal = `${describeKey(key)} cannot be served: ${[...problems.slice(0, PROBLEMS_SHOWN), ...more].join('; ')}`;
    return { refusal, warnings: [] };
  }

  const warnings = after
    .filter(({ subject, culprit, kind }) => subject === key || culprit === key || kind === 'rejected')
    .map(describe);
  const troubled = new Set(before.filter(({ effect }) => effect !== 'none').map(({ subject }) => subject));
  const others = new Set(
    fresh
      .filter(({ subject, effect, kind }) => subject !== key && effect !== 'none' && kind !== 'rejected')
      .map(({ subject }) => subject)
      .filter((subject) => !troubled.has(subject)),
  );
  // They may be other teams', so they are counted and not named.
  if (others.size > 0) warnings.push(`${others.size} other object(s) would no longer be served as written`);
  return { warnings: [...new Set(warnings)] };
}
