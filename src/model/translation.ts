import type { Collection, Derivations, View } from './derive/index.ts';
import type { ObjectKey } from './keys.ts';
import type { Kind } from './kinds.ts';
import type { ProxyListener } from './node.ts';
import type { Service } from './objects/index.ts';
import type { ObjectSnapshot, Overlay } from './overlay.ts';
import type { Fragment, Profile, UpstreamBackends } from './plan.ts';
import type { Prefix } from './route-match.ts';
import type { RouteModel, RuleFault } from './routing-model.ts';
import type { Infrastructure, ProvisioningSettings } from './provisioning.ts';
import type { Store } from './store.ts';
import type { Verdict } from './verdict.ts';

/** The Gateway that a dedicated fleet serves. */
export interface Dedication {
  readonly namespace: string;
  readonly name: string;
  /** The other ports of its Services are those of its listeners. */
  readonly adminPortNames: readonly string[];
}

export interface TranslationSettings {
  readonly controllerName: string;
  readonly ingressClass: string;
  /** The kinds that are watched. All when absent. */
  readonly kinds?: readonly Kind[];
  /** `namespace/name` of the only Gateway to serve. */
  readonly onlyGateway?: string;
  /** Absent for the shared fleet. */
  readonly dedicated?: Dedication;
  /** Present if Lockstep may make the pods and Services of dedicated fleets. */
  readonly provisioning?: ProvisioningSettings;
  /** `namespace/name` of the Service in front of the fleet's proxy ports. */
  readonly publishService?: string;
  /** Addresses for status, which win over that Service's. */
  readonly publishAddresses: readonly string[];
  /** The same two for UDP listeners, where those have a Service of their own. */
  readonly publishServiceUdp?: string;
  readonly publishAddressesUdp?: readonly string[];
  readonly onMissingPlugin: 'close' | 'ignore';
  /** Whether `konghq.com/rewrite` may be used. */
  readonly rewriteUris?: boolean;
  /** Whether each Kong service of a Gateway API route has an upstream of its own name, as with KIC. */
  readonly upstreamPerService?: boolean;
  /** Whether terminating endpoints stay as targets of weight 0. */
  readonly drainSupport?: boolean;
  /** Ends the name of a Service that is reached by its name. */
  readonly clusterDomain?: string;
  /** The namespaces that are no tenants. All when absent. */
  readonly trustedNamespaces?: readonly string[];
  /** The types that a tenant's KongPlugin may have. All when absent. */
  readonly tenantPlugins?: readonly string[];
  /** Whether an ExternalName Service may name a loopback or link-local address. */
  readonly allowLocalExternalNames?: boolean;
}

/** What the fleet's nodes have said of themselves. It stays as it was while the fleet is empty. */
export interface FleetFacts {
  /** Sorted by id. Empty until a node has answered. */
  readonly profiles: readonly Profile[];
  /** The proxy ports of all nodes together, without their addresses. For status only. */
  readonly listeners: readonly Omit<ProxyListener, 'ip'>[];
  /** Only the shared fleet has these, for the status of the classes whose Gateways have fleets of their own. */
  readonly dedicatedProfiles: readonly { readonly className: string; readonly profile: Profile }[];
  /** Why the fleet's pods and Services cannot be made or updated. For status only. */
  readonly provisioningErrors: readonly string[];
}

export interface TranslationInputs {
  readonly graph: Derivations;
  readonly store: Store;
  readonly overlay: Overlay;
  readonly settings: TranslationSettings;
  /** A tracked read of one field. */
  readonly fleet: <F extends keyof FleetFacts>(field: F) => FleetFacts[F];
  /** A tracked read of the Services that are labelled with a dedicated fleet's Gateway. */
  readonly gatewayServices: () => readonly Service[];
  /** A tracked read of the loopback or link-local address that a name resolves to, if any. */
  readonly localAddressOf: (name: string) => string | undefined;
}

/** A fragment for each profile, by profile id; or under `ANY_PROFILE`, one for all. */
export type Lowered = Readonly<Record<string, Fragment>>;

export const ANY_PROFILE = '*';

/** A route that lacks a plugin, or whose Service lacks a guard, during its settle time. */
export interface Waiting {
  /** Where its guarded matches lie. */
  readonly prefixes: readonly Prefix[];
  /** Whether an earlier version serves meanwhile. */
  readonly served: boolean;
}

/** The consumers of `namespace` have a credential that Kong by itself would take on the route. */
export interface KeptOut {
  readonly route: ObjectKey;
  readonly namespace: string;
}

export interface Translation {
  /** Each collection is keyed by its fragments' key, and no two share a key. */
  readonly config: readonly Collection<Lowered>[];
  readonly targets: Collection<Fragment>;
  /** A tracked read of the targets that any upstream would have today. */
  readonly targetsOf: (upstream: UpstreamBackends) => Fragment;
  /** Keyed by ObjectKey, and no two share a key. */
  readonly verdicts: readonly Collection<Verdict>[];
  /** Keyed by ObjectKey: each route and Ingress as it is lowered. */
  readonly routes: readonly Collection<RouteModel>[];
  /** Keyed by ObjectKey: what is dropped or closed in those. */
  readonly ruleFaults: Collection<readonly RuleFault[]>;
  /** Keyed by ObjectKey: the global plugins of our class. `broken` means that no version of it can take effect. */
  readonly globals: Collection<{ readonly guard: boolean; readonly broken: boolean }>;
  /** Keyed by the ObjectKey of a provisioned fleet's Gateway. */
  readonly provisions: Collection<{ readonly wanted?: Infrastructure }>;
  /** Keyed by ObjectKey. */
  readonly waiting: Collection<Waiting>;
  /** Keyed by a plugin's ObjectKey: the plugin on a route that matches nothing, so that Kong can judge it alone. */
  readonly validationRoutes: View<{ readonly lowered: Lowered; readonly snapshot: ObjectSnapshot } | undefined>;
  /** It goes through every route, and is not a tracked read. */
  readonly keptOut: () => KeptOut[];
}

export type Translator = (inputs: TranslationInputs) => Translation;
