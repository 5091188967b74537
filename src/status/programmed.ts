import { parseKey } from '../model/keys.ts';
import type { Condition, StatusVerdict, Verdict } from '../model/verdict.ts';
import { ancestorId, ownAncestors } from './ancestors.ts';
import { findCondition } from './conditions.ts';
import type { Delivery, Place, Wait } from './delivery.ts';
import { listOf, textOf } from './json.ts';
import type { Fields } from './json.ts';
import { entriesOf, parentId } from './parents.ts';
import type { ReporterSettings } from './settings.ts';
import { signatureOf, signedByAnother } from './signature.ts';

const SELF = 'self';
const listenerPlace = (name: string): string => `listener ${name}`;

function programmed(status: Condition['status'], reason: string, message: string): Condition {
  return { type: 'Programmed', status, reason, message };
}

/** Adds `Programmed` wherever it belongs and translation left it out. `fromFleet` decides it for sound content. */
function addProgrammed(
  status: StatusVerdict,
  namespace: string,
  fromFleet: (place: Place) => Condition[],
  publishService?: string,
): StatusVerdict {
  const complete = (id: string, conditions: readonly Condition[], obstacle?: Condition): readonly Condition[] => {
    if (conditions.some(({ type }) => type === 'Programmed')) return conditions;
    const refusal = conditions.find(({ type, status }) => type === 'Accepted' && status !== 'True');
    if (!refusal) return [...conditions, ...(obstacle ? [obstacle] : fromFleet({ id, conditions }))];
    if (status.shape === 'route') return conditions;
    const undecided = refusal.status === 'Unknown';
    return [...conditions, programmed(refusal.status, undecided ? 'Pending' : 'Invalid', refusal.message)];
  };

  switch (status.shape) {
    case 'class':
      return status;
    case 'policy':
      return {
        ...status,
        ancestors: status.ancestors.map(({ parentRef, conditions }) => ({
          parentRef,
          conditions: complete(ancestorId(parentRef, namespace), conditions),
        })),
      };
    case 'ingress':
    case 'conditions':
      return { ...status, conditions: complete(SELF, status.conditions) };
    case 'route':
      return {
        ...status,
        parents: status.parents.map(({ parentRef, conditions }) => ({
          parentRef,
          conditions: complete(parentId(parentRef, namespace), conditions),
        })),
      };
    case 'gateway':
      return {
        ...status,
        conditions: complete(
          SELF,
          status.conditions,
          status.addresses?.length === 0 ? noAddress(publishService) : undefined,
        ),
        listeners: status.listeners.map((listener) => ({
          ...listener,
          conditions: complete(listenerPlace(listener.name), listener.conditions),
        })),
      };
  }
}

function noAddress(publishService: string | undefined): Condition {
  const message = publishService
    ? `Service ${publishService} has no address yet.`
    : 'No address is known. Set --publish-service or --publish-status-address.';
  return programmed('False', 'AddressNotAssigned', message);
}

/** A node's trouble is not quoted: it changes from try to try, and may name objects in other namespaces. */
function describeWait(wait: Wait | undefined): string {
  if (wait?.noNodes) return 'No Kong node is taking traffic.';
  if (wait?.laggard) return `Waiting for Kong node ${wait.laggard}, which is behind.`;
  return 'Waiting for every Kong node to confirm it.';
}

export function placesOf({ key, status }: Verdict): Place[] {
  const places: Place[] = [];
  if (!status) return places;
  addProgrammed(status, parseKey(key).namespace, (place) => {
    places.push(place);
    return [];
  });
  return places;
}

export function withProgrammed(
  status: StatusVerdict,
  namespace: string,
  delivery: Delivery | undefined,
  { publishService }: ReporterSettings,
): StatusVerdict {
  // Gateway API has no such condition for routes, so theirs keeps the reasons that KIC's users know.
  const [served, waiting] = status.shape === 'route' ? ['ConfiguredInGateway', 'Unknown'] : ['Programmed', 'Pending'];
  const fromFleet = ({ id }: Place): Condition[] => [
    delivery?.served.includes(id)
      ? programmed('True', served, 'Confirmed by every Kong node.')
      : programmed('Unknown', waiting, describeWait(delivery?.waits.find(({ place }) => place === id))),
  ];
  return addProgrammed(status, namespace, fromFleet, publishService);
}

/** The places where a stored status says that this installation serves that generation. */
export function storedTrue(
  status: Fields,
  namespace: string,
  generation: number,
  settings: ReporterSettings,
): (place: string) => boolean {
  const holderOf = (place: string): Fields | undefined =>
    place === SELF
      ? status
      : (listOf(status['listeners']).find(({ name }) => listenerPlace(textOf(name)) === place) ??
        entriesOf(status, settings.controllerName).find(({ parentRef }) => parentId(parentRef, namespace) === place) ??
        ownAncestors(status, settings).find(({ ancestorRef }) => ancestorId(ancestorRef, namespace) === place));
  return (place) => {
    const condition = findCondition(holderOf(place)?.['conditions'], 'Programmed');
    if (condition?.['status'] !== 'True' || condition['observedGeneration'] !== generation) return false;
    return !signedByAnother(condition, signatureOf(settings));
  };
}
