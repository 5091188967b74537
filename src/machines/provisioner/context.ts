import { digestOf } from '../../model/digest.ts';
import type { Failure } from '../../model/failure.ts';
import type { Resource } from '../../model/kinds.ts';
import type { ObjectAddress, RawObject } from '../../model/ports/cluster.ts';
import { provisionedKey } from '../../model/provisioned-objects.ts';
import type { Owner } from '../../model/provisioning.ts';
import type { RequestOf } from '../../model/requests.ts';
import type { Effects } from '../effects.ts';
import { adminDomainOf, manifestsOf, secretOf } from './manifests.ts';
import type { Blueprint } from './manifests.ts';

export interface ProvisionerInput extends Pick<Blueprint, 'settings'> {
  readonly fleet: string;
  /** By key, the version of each of the fleet's objects that the watches have. */
  readonly seen: Readonly<Record<string, string>>;
}

export interface ProvisionerContext extends Effects, ProvisionerInput, Pick<Blueprint, 'wanted' | 'restart'> {
  readonly leading: boolean;
  /** Absent unless the Gateway's class asks for provisioning. */
  readonly owner: Owner | undefined;
  /** A pod of the present Deployment is Ready. */
  readonly serving: boolean;
  /** By key, the manifest that was last applied, and the version of the object that it gave. */
  readonly applied: Readonly<Record<string, { readonly digest: string; readonly version: string | undefined }>>;
  /** The keys that the watches have told of since they were last compared with `applied`. */
  readonly changed: readonly string[];
  /** The certificates have been asked for once, so the nodes can be called, or waiting would not help. */
  readonly certified: boolean;
  readonly failures: number;
  readonly failure: Failure | undefined;
}

function blueprintOf(context: ProvisionerContext): Blueprint | undefined {
  return context.owner && { ...context, owner: context.owner };
}

function isStale({ applied }: ProvisionerContext, manifest: RawObject): boolean {
  return applied[provisionedKey(manifest)]?.digest !== digestOf(manifest);
}

/** A standby only reads them, and so does the leader while nothing is wanted. */
export function certificatesRequest(context: ProvisionerContext): RequestOf<'certify'> | undefined {
  const blueprint = blueprintOf(context);
  const manifest = blueprint && secretOf(blueprint);
  if (!manifest || !isStale(context, manifest)) return undefined;
  const { owner, wanted } = blueprint;
  return {
    type: 'certify',
    fleet: context.fleet,
    manifest,
    domain: adminDomainOf(owner),
    mayWrite: context.leading && !!wanted,
  };
}

export function nextManifest(context: ProvisionerContext): RawObject | undefined {
  const blueprint = context.leading ? blueprintOf(context) : undefined;
  return blueprint && manifestsOf(blueprint).find((manifest) => isStale(context, manifest));
}

/** An object from when the Gateway had another class, and so another name for its objects. It stays until a new pod serves. */
export function nextLeftover(context: ProvisionerContext): ObjectAddress | undefined {
  const blueprint = context.leading && context.wanted && context.serving ? blueprintOf(context) : undefined;
  if (!blueprint) return undefined;
  const wanted = [secretOf(blueprint), ...manifestsOf(blueprint)].map(provisionedKey);
  const [resource, name] =
    Object.keys(context.seen)
      .find((key) => !wanted.includes(key))
      ?.split('/') ?? [];
  return name ? { resource: resource as Resource, namespace: blueprint.owner.namespace, name } : undefined;
}
