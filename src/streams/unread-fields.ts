// Finds the fields of an object that its schema passes over.
import { z } from 'zod';
import type { Kind } from '../model/kinds.ts';
import { isRecord } from './plain-data.ts';
import { SCHEMAS } from './schemas/index.ts';

export interface UnreadField {
  /** As messages write it: `spec.rules[0].sessionPersistence`. */
  readonly field: string;
  readonly name: string;
  /** Why it has no effect. Absent if the kind has no such field. */
  readonly reason?: string;
  /** The fields that the kind has in that place. */
  readonly siblings: readonly string[];
}

/** The part of JSON Schema that says which fields there are. */
interface Shape {
  readonly properties?: Readonly<Record<string, Shape>>;
  readonly items?: Shape;
  readonly additionalProperties?: unknown;
}

/** Most of their fields are for Kubernetes itself. */
const NOT_OURS: readonly Kind[] = ['Service', 'EndpointSlice'];

/** It is read elsewhere, or only describes, or is refused through a field beside it such as `type`. */
const ACCOUNTED_FOR = undefined;
const UNSUPPORTED = 'Lockstep does not support it';

/** The fields that exist and that the schemas leave out. The pattern is for the kind and path of what holds the field. */
const LEFT_OUT: readonly (readonly [holder: RegExp, names: readonly string[], reason: string | undefined])[] = [
  [/^\w+$/, ['apiVersion', 'kind', 'metadata', 'status'], ACCOUNTED_FOR],
  [/^Kong(Cluster)?Plugin$|^KongVault\.spec$/, ['config'], ACCOUNTED_FOR],
  [
    /^Kong(Cluster)?Plugin$/,
    ['consumerRef'],
    'name the plugin in the annotation konghq.com/plugins of the KongConsumer',
  ],
  [/^Kong(Cluster)?Plugin$/, ['run_on'], 'Kong removed it in version 2.0'],
  [/^KongConsumer\.spec$/, ['tags'], 'use the annotation konghq.com/tags'],
  [/\.controlPlaneRef$/, ['konnectID', 'konnectNamespacedRef'], ACCOUNTED_FOR],
  [/^GatewayClass\.spec$/, ['description'], ACCOUNTED_FOR],
  [/\.listeners\.tls$|^BackendTLSPolicy\.spec$/, ['options'], 'Lockstep defines no such options'],
  [/\.filters$/, ['externalAuth'], ACCOUNTED_FOR],
  [/^(HTTP|GRPC)Route\.spec\.rules$/, ['sessionPersistence'], 'hash on a cookie with a KongUpstreamPolicy'],
  [/Route\.spec$/, ['useDefaultGateways'], UNSUPPORTED],
  [/^Gateway\.spec$/, ['defaultScope'], UNSUPPORTED],
  [/^Ingress\..*[bB]ackend$/, ['resource'], ACCOUNTED_FOR],
  [/^IngressClass\.spec\.parameters$/, ['scope'], ACCOUNTED_FOR],
];

const SHAPES = new Map<string, () => Shape>(
  Object.entries(SCHEMAS)
    .filter(([kind]) => !NOT_OURS.some((other) => other === kind))
    .map(([kind, schema]) => {
      let shape: Shape | undefined;
      return [kind, () => (shape ??= z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' }) as Shape)];
    }),
);

const leftOutByHolder = new Map<string, ReadonlyMap<string, string | undefined>>();

function leftOutOf(holder: string): ReadonlyMap<string, string | undefined> {
  const reasons =
    leftOutByHolder.get(holder) ??
    new Map(
      LEFT_OUT.flatMap(([pattern, names, reason]) => (pattern.test(holder) ? names.map((name) => [name, reason]) : [])),
    );
  leftOutByHolder.set(holder, reasons);
  return reasons;
}

/** `holder` is the kind and the path without indices. */
function* unreadIn(value: unknown, shape: Shape, holder: string, path: string): Generator<UnreadField> {
  const { items, properties, additionalProperties } = shape;
  if (items && Array.isArray(value)) {
    for (const [index, item] of value.entries()) yield* unreadIn(item, items, holder, `${path}[${index}]`);
  }
  if (!properties || additionalProperties || !isRecord(value)) return;
  const leftOut = leftOutOf(holder);
  for (const [name, child] of Object.entries(value)) {
    const field = path ? `${path}.${name}` : name;
    const inner = Object.hasOwn(properties, name) && properties[name];
    const reason = leftOut.get(name);
    if (inner) yield* unreadIn(child, inner, `${holder}.${name}`, field);
    else if (child !== undefined && child !== null && (reason || !leftOut.has(name)))
      yield { field, name, reason, siblings: [...Object.keys(properties), ...leftOut.keys()] };
  }
}

export function unreadFields(kind: Kind, object: object): UnreadField[] {
  const shape = SHAPES.get(kind);
  return shape ? [...unreadIn(object, shape(), kind, '')] : [];
}
