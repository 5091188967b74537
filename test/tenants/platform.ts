// A shared gateway with default flags: the installation is in `kong`, and every other namespace is a tenant.
import { renderDocument } from '../../src/adapters/kong/index.ts';
import { taggedObject } from '../../src/adapters/kong/tags.ts';
import type { ObjectKey } from '../../src/model/keys.ts';
import type { Plan, Profile, Section } from '../../src/model/plan.ts';
import type { RawObject } from '../../src/model/ports/cluster.ts';
import type { CompileSettings } from '../../src/model/settings.ts';
import { faultsOf } from '../../src/query/index.ts';
import { loadConfig } from '../../src/sandbox/gateway/config/load.ts';
import { withDefaults } from '../../src/sandbox/gateway/options.ts';
import { buildRouter } from '../../src/sandbox/gateway/router.ts';
import { CompileBench, entitiesOf, profileOf } from '../support/compile.ts';
import { FOUNDATION, service } from '../support/manifests.ts';
import { Registry } from '../translate/scene.ts';

export const FLAVORS = ['expressions', 'traditional', 'traditional_compatible'] as const;
export const NAMESPACES = ['kong', 'red', 'blue', 'green'];
/** The Gateway `default/edge`, and a Service `web` in each namespace. */
export const BASE = [...FOUNDATION, ...NAMESPACES.map((namespace) => service(`${namespace}/web`))];

export interface PlatformOptions extends Partial<CompileSettings> {
  flavor?: Profile['flavor'];
  lua?: boolean;
}

/** The compiler, which compiles after each change and has every result accepted. */
export class Platform {
  readonly bench: CompileBench;
  plan!: Plan;
  readonly #profile: Profile;
  readonly #registry = new Registry();

  constructor(
    objects: readonly RawObject[],
    { flavor = 'expressions', lua = false, ...settings }: PlatformOptions = {},
  ) {
    this.#profile = profileOf(flavor, lua);
    this.bench = new CompileBench({
      profiles: [this.#profile],
      settings: { trustedNamespaces: ['kong'], ...settings },
    });
    this.apply(...BASE, ...objects);
  }

  apply(...objects: RawObject[]): this {
    this.bench.apply(...objects.map((object) => this.#registry.admit(object)));
    this.plan = this.bench.compile()[this.#profile.id]!;
    this.bench.accept();
    return this;
  }

  remove(...keys: ObjectKey[]): this {
    this.bench.remove(...keys);
    return this.apply();
  }

  /** All that the object's owner is told, a line each. */
  told(key: ObjectKey): string {
    const faults = faultsOf(this.bench.compiler.finding(key));
    return faults.map(({ culprit, message }) => `${culprit}: ${message}`).join('\n');
  }

  /** What Kong is sent. */
  get document(): Record<string, unknown> {
    return renderDocument(this.plan, (sealed) => this.bench.vault.open(sealed));
  }

  bodies(section: Section): Record<string, unknown>[] {
    return (this.document[section] ?? []) as Record<string, unknown>[];
  }

  /** The types of the plugins that were made from an object. */
  pluginsFrom(key: ObjectKey): unknown[] {
    const own = entitiesOf(this.plan).filter(({ section, owner }) => section === 'plugins' && owner === key);
    return own.map(({ body }) => body['name']);
  }

  /** For each `host/path`, the route that forwards it, as `namespace/name`, or else the status. */
  answers(...requests: string[]): (string | number)[] {
    const loaded = loadConfig(this.document, withDefaults({ routerFlavor: this.#profile.flavor }));
    if (loaded.kind !== 'valid') throw new Error(`Kong would refuse it: ${JSON.stringify(loaded)}`);
    const router = buildRouter(loaded.config, this.#profile.flavor);
    return requests.map((request) => {
      const { hostname: host, pathname: path } = new URL(`http://${request}`);
      const plain = { protocol: 'http', method: 'GET', serverPort: 80 } as const;
      const route = router({ ...plain, host, path, query: new Map(), headers: new Map() })?.route;
      if (!route) return 404;
      const ending = loaded.config.plugins.find(
        (one) => one.name === 'request-termination' && one.route?.id === route.id && !one.consumer,
      );
      return ending ? Number(ending.config['status_code']) : String(taggedObject(route)).replace(/^\w+\//, '');
    });
  }
}

export function reserving(name: string, hostnames: string): RawObject {
  const annotations = { 'lockstep.internal/hostnames': hostnames };
  return { apiVersion: 'v1', kind: 'Namespace', metadata: { name, annotations } };
}

export function gatewayWith(reference: string, listeners: object[], gatewayClassName = 'kong'): RawObject {
  const [namespace, name = ''] = reference.split('/');
  const named = listeners.map((one, index) => ({ name: `l${index}`, port: 80, protocol: 'HTTP', ...one }));
  return {
    apiVersion: 'gateway.networking.k8s.io/v1',
    kind: 'Gateway',
    metadata: { namespace, name },
    spec: { gatewayClassName, listeners: named },
  };
}

/** By which `namespace` admits the consumers of `guests`. */
export function admitting(namespace: string, guests: string, to: object = {}, from: object = {}): RawObject {
  return {
    apiVersion: 'gateway.networking.k8s.io/v1beta1',
    kind: 'ReferenceGrant',
    metadata: { namespace, name: 'guests' },
    spec: {
      from: [{ group: 'configuration.konghq.com', kind: 'KongConsumer', namespace: guests, ...from }],
      to: [{ group: 'gateway.networking.k8s.io', kind: 'HTTPRoute', ...to }],
    },
  };
}
