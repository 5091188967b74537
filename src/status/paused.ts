// What the owner of an object is told while an edit to it is paused.
import type { PausedEdit } from '../model/brake.ts';
import type { ObjectKey } from '../model/keys.ts';
import type { ParentReference } from '../model/objects/index.ts';
import type { Condition, StatusVerdict, Verdict } from '../model/verdict.ts';
import { withConditions } from './conditions.ts';
import { gatewayOf, parentId } from './parents.ts';
import type { Subject } from './subject.ts';

type IsOurs = (gateway: ObjectKey) => boolean;

export function ourParents({ object }: PausedEdit, isOurs: IsOurs): ParentReference[] {
  const named = 'parentRefs' in object ? object.parentRefs : [];
  return named.filter((parentRef) => [gatewayOf(parentRef, object.namespace)].some((key) => key && isOurs(key)));
}

/** The verdict on the generation in the cluster: it is not `Programmed`, and all else is as for the one that serves. */
export function pausedVerdict(
  { key, verdict, judgedUid }: Subject,
  paused: PausedEdit,
  isOurs: IsOurs,
): Verdict | undefined {
  const { generation, namespace, uid } = paused.object;
  const served = judgedUid === uid ? verdict : undefined;
  const pending = (type: string): Condition => ({ type, status: 'Unknown', reason: 'Paused', message: paused.notice });
  const amended = (conditions: readonly Condition[]): Condition[] => [
    ...conditions
      .filter(({ type }) => type !== 'Programmed')
      .map((one) => ({ observedGeneration: served?.generation, ...one })),
    pending('Programmed'),
  ];

  let status: StatusVerdict | undefined = served?.status;
  if ('parentRefs' in paused.object) {
    const known = status?.shape === 'route' ? status.parents : [];
    const parents = ourParents(paused, isOurs).map((parentRef) => {
      const id = parentId(parentRef, namespace);
      const { conditions } = known.find((one) => parentId(one.parentRef, namespace) === id) ?? {};
      return { parentRef, conditions: conditions ?? [{ ...pending('Accepted'), reason: 'Pending' }] };
    });
    status = { shape: 'route', parents };
  }
  // Neither of these has a condition to say it with.
  if (!status || status.shape === 'class' || status.shape === 'ingress') return served;
  const listeners = status.shape === 'gateway' && {
    listeners: status.listeners.map((listener) => ({ ...listener, conditions: amended(listener.conditions) })),
  };
  return { key, generation, warnings: [], status: { ...withConditions(status, amended), ...listeners } };
}
