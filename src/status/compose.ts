import { isIP } from 'node:net';
import { ownTenancy, tenancyOf } from '../model/fleets.ts';
import type { LookUp } from '../model/fleets.ts';
import { parseKey } from '../model/keys.ts';
import type { ObjectKey } from '../model/keys.ts';
import { KINDS, KONG_GROUP } from '../model/kinds.ts';
import { sortedUnique } from '../model/order.ts';
import type { StatusVerdict } from '../model/verdict.ts';
import { mergeAncestors } from './ancestors.ts';
import { mergeConditions, newestGeneration } from './conditions.ts';
import type { Stamp } from './conditions.ts';
import { fieldsOf, listOf } from './json.ts';
import type { Fields } from './json.ts';
import { gatewayOf, mergeParents } from './parents.ts';
import { pausedVerdict } from './paused.ts';
import { withProgrammed } from './programmed.ts';
import type { ReporterSettings } from './settings.ts';
import { mergeSigned, signatureOf } from './signature.ts';
import type { Subject } from './subject.ts';
import { withWarnings } from './warnings.ts';

const MAX_ADDRESSES = 16;
const MAX_SUPPORTED_KINDS = 8;
const MAX_FEATURES = 64;

export interface ShellDeps {
  readonly settings: ReporterSettings;
  readonly subject: (key: ObjectKey) => Subject | undefined;
  readonly lookUp: LookUp;
}

/** The status that an object should have, or nothing when it is not for us to say. */
export function composeStatus(subject: Subject, around: ShellDeps, now: number): Fields | undefined {
  const { key, object, paused } = subject;
  if (!object || !subject.stored) return undefined;
  if (!paused && (subject.unjudged || (subject.judgedUid ?? object.uid) !== object.uid)) return undefined;
  const isOurs = (gateway: ObjectKey): boolean => !!around.subject(gateway)?.verdict?.status;
  const verdict = paused ? pausedVerdict(subject, paused, isOurs) : subject.verdict;
  const stored = fieldsOf(subject.stored.status);
  const stamp: Stamp = { generation: verdict?.generation ?? object.generation, now };
  if (newestGeneration(stored) > stamp.generation) return undefined;

  const { kind, namespace } = parseKey(key);
  const { settings } = around;
  const wanted =
    verdict?.status && withWarnings(withProgrammed(verdict.status, namespace, subject.delivery, settings), verdict);
  if (wanted?.shape === 'class') return { ...stored, ...classFields(stored, wanted, stamp, settings) };
  if (wanted?.shape === 'gateway') return { ...stored, ...gatewayFields(stored, wanted, stamp) };
  if (wanted?.shape === 'ingress') return ingressStatus(stored, wanted);
  if (wanted?.shape === 'policy' || stored['ancestors']) {
    const ancestors = wanted?.shape === 'policy' ? wanted.ancestors : [];
    return { ...stored, ancestors: mergeAncestors(stored, ancestors, stamp, namespace, settings) };
  }
  if (KINDS[kind].group === KONG_GROUP && kind !== 'KongUpstreamPolicy') {
    const judgements = wanted?.shape === 'conditions' ? wanted.conditions : [];
    return { ...stored, conditions: mergeSigned(stored['conditions'], judgements, stamp, signatureOf(settings)) };
  }
  if (wanted?.shape !== 'route' && !stored['parents']) return undefined;
  const parents = mergeParents(stored['parents'], wanted?.shape === 'route' ? wanted.parents : [], stamp, {
    namespace,
    controllerName: settings.controllerName,
    mayRemove: (gateway) => object.gateways?.includes(gateway) === false || answersFor(gateway, namespace, around),
  });
  return { ...stored, parents };
}

/** Another installation may share our controller name. We answer for a Gateway that would be ours if it had that name. */
function answersFor(gateway: ObjectKey, routeNamespace: string, around: ShellDeps): boolean {
  const { settings, subject, lookUp } = around;
  if (subject(gateway)?.verdict?.status) return true;
  const found = lookUp(gateway);
  if (found?.kind === 'ListenerSet') {
    const parent = found.defect ? undefined : gatewayOf(found.parentRef, found.namespace);
    return parent !== undefined && parent.startsWith('Gateway/') && answersFor(parent, routeNamespace, around);
  }
  const tenancy = found?.kind === 'Gateway' ? tenancyOf(found, lookUp, settings) : undefined;
  if (tenancy && tenancy !== ownTenancy(settings)) return false;
  const { kind, namespace, name } = parseKey(gateway);
  const { onlyGateway, namespaces = [routeNamespace] } = settings;
  if (onlyGateway !== undefined && (kind !== 'Gateway' || onlyGateway !== `${namespace}/${name}`)) return false;
  return namespaces.length === 0 || namespaces.includes(namespace);
}

function classFields(
  stored: Fields,
  wanted: Extract<StatusVerdict, { shape: 'class' }>,
  stamp: Stamp,
  { onlyGateway }: ReporterSettings,
): Fields {
  const conditions = mergeConditions(stored['conditions'], wanted.conditions, stamp);
  const listed = listOf(stored['supportedFeatures']).map((feature) => feature['name']);
  if (wanted.provisional && listed.length > 0) return { conditions };
  // Installations that each serve one Gateway share the class. Each only removes entries, so their writes converge.
  const shared = onlyGateway !== undefined && listed.length > 0;
  return {
    conditions,
    supportedFeatures: sortedUnique(wanted.supportedFeatures.filter((name) => !shared || listed.includes(name)))
      .slice(0, MAX_FEATURES)
      .map((name) => ({ name })),
  };
}

function gatewayFields(stored: Fields, wanted: Extract<StatusVerdict, { shape: 'gateway' }>, stamp: Stamp): Fields {
  const listeners = new Map(listOf(stored['listeners']).map((listener) => [listener['name'], listener]));
  return {
    ...(wanted.addresses && { addresses: wanted.addresses.slice(0, MAX_ADDRESSES) }),
    ...((wanted.attachedListenerSets ?? stored['attachedListenerSets']) !== undefined && {
      attachedListenerSets: wanted.attachedListenerSets ?? 0,
    }),
    conditions: mergeConditions(stored['conditions'], wanted.conditions, stamp),
    listeners: wanted.listeners.map(({ name, supportedKinds, attachedRoutes, conditions }) => ({
      name,
      supportedKinds: supportedKinds.slice(0, MAX_SUPPORTED_KINDS),
      attachedRoutes,
      conditions: mergeConditions(listeners.get(name)?.['conditions'], conditions, stamp),
    })),
  };
}

/** DNS controllers act on the addresses, so they come only once the Ingress serves, and are never taken away. */
function ingressStatus(
  stored: Fields,
  { addresses, conditions }: Extract<StatusVerdict, { shape: 'ingress' }>,
): Fields | undefined {
  const published = listOf(fieldsOf(stored['loadBalancer'])['ingress']).length > 0;
  const serving = conditions.every(({ status }) => status === 'True');
  if (addresses.length === 0 || !(published || serving)) return undefined;
  const ingress = addresses.map((address): Fields => (isIP(address) ? { ip: address } : { hostname: address }));
  return { ...stored, loadBalancer: { ingress } };
}
