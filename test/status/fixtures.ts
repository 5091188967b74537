import { keyOf } from '../../src/model/keys.ts';
import type { ObjectKey } from '../../src/model/keys.ts';
import { GATEWAY_GROUP } from '../../src/model/kinds.ts';
import type { ParentReference } from '../../src/model/objects/index.ts';
import type { Fault } from '../../src/model/overlay.ts';
import type { Finding, Hold, Condition, NodeProgress, StatusVerdict } from '../../src/model/verdict.ts';
import type { ReporterSettings } from '../../src/status/index.ts';

export const CONTROLLER = 'konghq.com/kic-gateway-controller';
export const SETTINGS: ReporterSettings = {
  controllerName: CONTROLLER,
  ingressClass: 'kong',
  publishService: 'kong/proxy',
  namespaces: [],
  updateStatus: true,
  emitEvents: true,
  pod: { namespace: 'kong', name: 'controller-0' },
};

export const ROUTE: ObjectKey = 'HTTPRoute/shop/cart';
export const GATEWAY: ObjectKey = 'Gateway/shop/edge';
export const PLUGIN: ObjectKey = 'KongPlugin/shop/auth';
export const routeKey = (name: string | number): ObjectKey =>
  keyOf({ kind: 'HTTPRoute', namespace: 'shop', name: `r${name}` });

export function parent(name = 'edge', more: Partial<ParentReference> = {}): ParentReference {
  return { group: GATEWAY_GROUP, kind: 'Gateway', name, ...more };
}

export const yes = (type: string): Condition => ({ type, status: 'True', reason: type, message: '' });
export const no = (type: string, reason: string, message = ''): Condition => ({
  type,
  status: 'False',
  reason,
  message,
});
export const SOUND = [yes('Accepted'), yes('ResolvedRefs')];

/** A condition as someone else left it. */
export function stored(judgement: Condition, observedGeneration = 1) {
  return { ...judgement, observedGeneration, lastTransitionTime: '2020-01-01T00:00:00Z' };
}

export function entry(parentRef: object, controllerName = CONTROLLER, conditions = [stored(yes('Accepted'))]) {
  return { parentRef, controllerName, conditions };
}

export function finding(key: ObjectKey, status: StatusVerdict, generation = 1): Finding {
  return { key, verdict: { key, generation, status, warnings: [] }, hold: undefined };
}

export const nothing = (key: ObjectKey): Finding => ({ key, verdict: undefined, hold: undefined });

export function route({ key = ROUTE, conditions = SOUND, generation = 1, refs = [parent()] } = {}): Finding {
  return finding(key, { shape: 'route', parents: refs.map((parentRef) => ({ parentRef, conditions })) }, generation);
}

export function gateway({
  attachedRoutes = 0,
  addresses = ['127.0.0.1'],
  conditions = [yes('Accepted')],
  listeners = ['http'],
} = {}): Finding {
  const supportedKinds = [{ group: GATEWAY_GROUP, kind: 'HTTPRoute' }];
  return finding(GATEWAY, {
    shape: 'gateway',
    conditions,
    addresses: addresses.map((value) => ({ type: 'IPAddress', value })),
    listeners: listeners.map((name) => ({ name, supportedKinds, attachedRoutes, conditions: SOUND })),
  });
}

export const plugin = (...conditions: Condition[]): Finding => finding(PLUGIN, { shape: 'conditions', conditions });

export function fault(kind: Fault['kind'], more: Partial<Fault> = {}): Fault {
  return { culprit: PLUGIN, kind, message: 'expected a number', ...more };
}

export function held(base: Finding, state: Hold['state'], ...faults: Fault[]): Finding {
  return { ...base, hold: { key: base.key, state, faults } };
}

export function node(name: string, revision: number | undefined, more: Partial<NodeProgress> = {}): NodeProgress {
  return { name, revision, withheld: [], trouble: undefined, ...more };
}
