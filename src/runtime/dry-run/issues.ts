import { parseKey, type ObjectKey } from '../../model/keys.ts';
import type { Fault } from '../../model/overlay.ts';
import type { Entity } from '../../model/plan.ts';
import type { KongError } from '../../model/ports/kong.ts';
import type { Finding, Judgement, StatusVerdict, Verdict } from '../../model/verdict.ts';

/** One thing that is wrong with an object, whichever part of its finding says so. */
export interface Issue extends Omit<Fault, 'kind'> {
  readonly subject: ObjectKey;
  /** `condition` is one that only its status would show. */
  readonly kind: Fault['kind'] | 'condition';
  /** `held`: it is not served as written. `impaired`: a rule, backend, listener or credential of it does not work. */
  readonly effect: 'held' | 'impaired' | 'none';
  /** For a route that is fine in itself: the Gateway that would not serve it. */
  readonly gateway?: ObjectKey;
  readonly partFields?: Verdict['partFields'];
}

type Failing = Judgement & Pick<Issue, 'field' | 'gateway'>;

/** Equal for the same cause, on whichever object it shows. */
export const causeOf = ({ culprit, field, message }: Issue): string => JSON.stringify([culprit, field, message]);

function failing(conditions: readonly Judgement[]): Judgement[] {
  // Addresses are the cluster's to give, and the others only sum up conditions that are read for themselves.
  const derived = /^(Address|Listeners|NotAccepted$)/;
  return conditions.filter(
    ({ type, status, reason }) =>
      ['Accepted', 'ResolvedRefs', 'Programmed'].includes(type) && status === 'False' && !derived.test(reason),
  );
}

function failingIn(key: ObjectKey, status: StatusVerdict | undefined): Failing[] {
  if (!status) return [];
  if (status.shape === 'route') {
    return status.parents.flatMap(({ parentRef, conditions }) =>
      failing(conditions.filter(({ type }) => type !== 'ResolvedRefs')).map((condition): Failing => {
        const kind = parentRef.kind === 'ListenerSet' ? 'ListenerSet' : 'Gateway';
        const gateway: ObjectKey = `${kind}/${parentRef.namespace ?? parseKey(key).namespace}/${parentRef.name}`;
        return { ...condition, field: 'spec.parentRefs', ...(condition.reason === 'NoServingListener' && { gateway }) };
      }),
    );
  }
  const listeners = status.shape === 'gateway' ? status.listeners : [];
  const onListeners = listeners.flatMap(({ conditions }, index) =>
    failing(conditions).map((condition) => ({ ...condition, field: `spec.listeners[${index}]` })),
  );
  if (onListeners.length > 0) return onListeners;
  return 'conditions' in status ? failing(status.conditions) : [];
}

export function issuesOf({ key: subject, hold, verdict }: Finding): Issue[] {
  const conditions = failingIn(subject, verdict?.status);
  const impairs = ({ rules, field = '', message }: Fault): boolean =>
    rules !== undefined || /backend/i.test(field) || conditions.some((one) => one.message.includes(message));
  const faults: Issue[] = [
    ...(hold?.faults ?? []).map((fault): Issue => ({
      ...fault,
      subject,
      effect: 'held',
      partFields: verdict?.partFields,
    })),
    ...(verdict?.warnings ?? []).map((fault): Issue => ({
      ...fault,
      subject,
      effect: impairs(fault) ? 'impaired' : 'none',
    })),
  ];
  const unexplained = conditions
    .filter(({ message }) => !hold && !faults.some((fault) => message.includes(fault.message)))
    .map(({ field, gateway, message }): Issue => ({
      subject,
      culprit: subject,
      kind: 'condition',
      effect: 'impaired',
      field,
      gateway,
      message,
    }));
  const all = [...faults, ...unexplained].filter(({ kind }) => kind !== 'unread' && kind !== 'deferred');
  return all.filter((issue, index) => all.findIndex((other) => causeOf(other) === causeOf(issue)) === index);
}

/** Kong's objections to `entities`, each laid at the door of the object that yielded what it refuses. */
export function issuesFrom(objections: readonly KongError[], entities: readonly Entity[]): Issue[] {
  const byId = new Map(entities.map((entity) => [entity.body.id, entity]));
  return objections.flatMap(({ entity: about, field, message }): Issue[] => {
    const entity = byId.get(about?.id ?? '');
    if (!entity) return [];
    const culprit = entity.fieldOwners?.[field?.split('.')[0] ?? ''] ?? entity.owner;
    const parts = entity.part ? [entity.part] : [];
    return [{ subject: culprit, culprit, kind: 'rejected', effect: 'held', field, message, parts }];
  });
}
