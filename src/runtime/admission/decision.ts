import type { Ruling } from '../../adapters/http/admission.ts';
import { describeKey, keyOf, parseKey } from '../../model/keys.ts';
import { CREDENTIAL_LABEL } from '../../model/kinds.ts';
import type { ClusterObject } from '../../model/objects/index.ts';
import { causeOf, describeFault, isPlugin, listProblems, type ObjectFault } from '../../query/index.ts';

const PROBLEMS_SHOWN = 5;

const isDuplicateCredential = ({ kind, field }: ObjectFault): boolean => kind === 'conflict' && field === 'credentials';

/** Whether it stays a fault whatever is applied later. A missing reference does not. */
function isDefinite(fault: ObjectFault, all: readonly ObjectFault[]): boolean {
  if (!['invalid', 'conflict', 'rejected'].includes(fault.kind)) return false;
  if (fault.effect === 'held' || isDuplicateCredential(fault)) return true;
  // The Ingress that has the path may be about to go, as when one is renamed.
  if (fault.kind === 'conflict') return false;
  // Some rules can be served only once all their backends exist.
  const lacksBackend = (rule: number): boolean =>
    all.some(({ field, effect }) => effect !== 'held' && field?.startsWith(`spec.rules[${rule}].backendRefs`));
  return fault.rules?.some((rule) => !lacksBackend(rule)) ?? false;
}

/** A Secret is refused only as a bad credential, or when the edit breaks a working plugin. */
function isCausedBySecret(secret: ClusterObject, fault: ObjectFault, before: readonly ObjectFault[]): boolean {
  if (fault.culprit === keyOf(secret)) return CREDENTIAL_LABEL in secret.labels;
  const worked = !before.some(({ subject, effect }) => subject === fault.culprit && effect === 'held');
  return isDuplicateCredential(fault) || (isPlugin(parseKey(fault.culprit)) && worked);
}

/** Only a fault that this write introduces refuses it, so a broken object can still be labelled or partly fixed. */
export function decide(object: ClusterObject, before: readonly ObjectFault[], after: readonly ObjectFault[]): Ruling {
  const key = keyOf(object);
  const known = new Set(before.map(causeOf));
  const introduced = after.filter((fault) => !known.has(causeOf(fault)));
  const refusing = introduced.filter(
    (fault) =>
      isDefinite(fault, after) &&
      (object.kind === 'Secret' ? isCausedBySecret(object, fault, before) : fault.culprit === key),
  );
  const describe = (fault: ObjectFault): string => describeFault(fault, key);
  if (refusing.length > 0) {
    const problems = listProblems([...new Set(refusing.map(describe))], PROBLEMS_SHOWN);
    return { refusal: `${describeKey(key)} cannot be served: ${problems}`, warnings: [] };
  }

  const warnings = after
    .filter(({ subject, culprit, kind }) => subject === key || culprit === key || kind === 'rejected')
    .map(describe);
  const alreadyBroken = new Set(before.filter(({ effect }) => effect !== 'none').map(({ subject }) => subject));
  const others = new Set(
    introduced
      .filter(({ subject, effect, kind }) => subject !== key && effect !== 'none' && kind !== 'rejected')
      .map(({ subject }) => subject)
      .filter((subject) => !alreadyBroken.has(subject)),
  );
  // They may be other teams', so they are counted and not named.
  if (others.size > 0) warnings.push(`${others.size} other object(s) would no longer be served as written`);
  return { warnings: [...new Set(warnings)] };
}
