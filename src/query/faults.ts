import { parseKey, type ObjectKey } from '../model/keys.ts';
import type { Fault } from '../model/overlay.ts';
import type { Entity } from '../model/plan.ts';
import type { KongError } from '../model/ports/kong.ts';
import type { Finding, Hold, Condition, StatusVerdict, Verdict } from '../model/verdict.ts';

/** A fault as it shows on one object, whether in a hold, a warning or a failing condition. */
export interface ObjectFault extends Omit<Fault, 'kind'> {
  readonly subject: ObjectKey;
  /** `condition` is one that only its status would show. */
  readonly kind: Fault['kind'] | 'condition';
  /** `held`: it is not served as written. `impaired`: a rule, backend, listener or credential of it does not work. */
  readonly effect: 'held' | 'impaired' | 'none';
  /** For a route that is fine in itself: the Gateway that would not serve it. */
  readonly gateway?: ObjectKey;
  readonly partFields?: Verdict['partFields'];
}

type Failing = Condition & Pick<ObjectFault, 'field' | 'gateway'>;

/** Equal for the same cause, on whichever object it shows. */
export const causeOf = ({ culprit, field, message }: ObjectFault): string => JSON.stringify([culprit, field, message]);

export function isFailing({ type, status }: Condition): boolean {
  return status === 'False' && ['Accepted', 'ResolvedRefs', 'Programmed'].includes(type);
}

function failing(conditions: readonly Condition[]): Condition[] {
  // Addresses come from the cluster, and the other reasons only repeat conditions that are read separately.
  const derived = /^(Address|Listeners|NotAccepted$)/;
  return conditions.filter((condition) => isFailing(condition) && !derived.test(condition.reason));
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

export function faultsOfHold(hold: Hold): ObjectFault[] {
  return faultsOf({ key: hold.key, hold, verdict: undefined });
}

export function faultsOf({ key: subject, hold, verdict }: Finding): ObjectFault[] {
  const conditions = failingIn(subject, verdict?.status);
  const impairs = ({ rules, field = '', message }: Fault): boolean =>
    rules !== undefined || /backend/i.test(field) || conditions.some((one) => one.message.includes(message));
  const faults: ObjectFault[] = [
    ...(hold?.faults ?? []).map((fault): ObjectFault => ({
      ...fault,
      subject,
      effect: 'held',
      partFields: verdict?.partFields,
    })),
    ...(verdict?.warnings ?? []).map((fault): ObjectFault => ({
      ...fault,
      subject,
      effect: impairs(fault) ? 'impaired' : 'none',
    })),
  ];
  const unexplained = conditions
    .filter(({ message }) => !hold && !faults.some((fault) => message.includes(fault.message)))
    .map(({ field, gateway, message }): ObjectFault => ({
      subject,
      culprit: subject,
      kind: 'condition',
      effect: 'impaired',
      field,
      gateway,
      message,
    }));
  const all = [...faults, ...unexplained].filter(({ kind }) => kind !== 'unread' && kind !== 'deferred');
  return all.filter((fault, index) => all.findIndex((other) => causeOf(other) === causeOf(fault)) === index);
}

/** Kong's errors about `entities`, each attributed to the object that the entity or field came from. */
export function faultsFromKong(errors: readonly KongError[], entities: readonly Entity[]): ObjectFault[] {
  const byId = new Map(entities.map((entity) => [entity.body.id, entity]));
  return errors.flatMap(({ entity: about, field, message }): ObjectFault[] => {
    const entity = byId.get(about?.id ?? '');
    if (!entity) return [];
    const culprit = entity.fieldOwners?.[field?.split('.')[0] ?? ''] ?? entity.owner;
    const parts = entity.part ? [entity.part] : [];
    return [{ subject: culprit, culprit, kind: 'rejected', effect: 'held', field, message, parts }];
  });
}
