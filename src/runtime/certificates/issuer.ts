import { dequal } from 'dequal/lite';
import type { Logger } from 'pino';
import { messageOf } from '../../model/failure.ts';
import type { Failure } from '../../model/failure.ts';
import { apiVersionOf } from '../../model/kinds.ts';
import type { ClusterPort, ObjectAddress, RawObject } from '../../model/ports/cluster.ts';
import type { Clock } from '../clock.ts';
import { tlsOf } from './generations.ts';
import type { Issued, Side, Tls } from './generations.ts';
import { adopted, hasReadyPods, savedIn, withCaBundle, withIssued, withRestart, withTls } from './objects.ts';
import { nextIssued } from './renewal.ts';
import type { Situation } from './renewal.ts';

const PERIOD_MS = { settled: 5000, unsettled: 1000 };
/** For a look that takes time, and for the webhook, which rereads its certificate each second. */
const MARGIN_MS = 2000;

export interface IssuerOptions {
  readonly namespace: string;
  /** The names of the Secrets, the Deployment and the webhook are made from it, as in the chart. */
  readonly release: string;
  readonly adminService: { readonly namespace: string; readonly name: string };
  readonly webhook: boolean;
}

type Part = Side | 'deployment' | 'webhook';

/** Another replica wrote first. It does the same work, so this one only has to look again. */
class Overtaken extends Error {}

const errorOf = ({ reason, message }: Failure): Error => (reason === 'conflict' ? new Overtaken() : new Error(message));

/** Issues and renews the certificates of the Admin API and the webhook. Every replica does, as each needs them to start. */
export class Issuer {
  readonly #addresses: Readonly<Record<Part, ObjectAddress>>;
  readonly #hosts: Readonly<Record<Side, string>>;
  readonly #hasWebhook: boolean;
  #issued: Issued | undefined;
  #tls: Tls | undefined;

  constructor({ namespace, release, adminService: admin, webhook }: IssuerOptions) {
    this.#addresses = {
      controller: { resource: 'Secret', namespace, name: `${release}-controller-tls` },
      gateway: { resource: 'Secret', namespace, name: `${release}-gateway-tls` },
      deployment: { resource: 'Deployment', namespace, name: `${release}-gateway` },
      webhook: { resource: 'ValidatingWebhookConfiguration', namespace: '', name: `lockstep.${namespace}.${release}` },
    };
    this.#hosts = {
      gateway: `*.${admin.name}.${admin.namespace}.svc`,
      controller: `${release}-webhook.${namespace}.svc`,
    };
    this.#hasWebhook = webhook;
  }

  /** The controller's own. It is the same object until it changes, and absent until the first has been read. */
  get tls(): Tls | undefined {
    return this.#tls;
  }

  /** Resolves once there are certificates, or on the signal, and goes on until the signal. */
  start(cluster: ClusterPort, { clock, log }: { clock: Clock; log: Logger }, signal: AbortSignal): Promise<void> {
    let [problem, cancel] = ['', (): void => {}];
    return new Promise((resolve) => {
      const look = async (): Promise<void> => {
        const period = await this.reconcile(cluster, clock.now(), signal).then(
          ({ settled, done }) => {
            for (const line of done) log.info({ logger: 'certificates' }, line);
            problem = '';
            return settled ? PERIOD_MS.settled : PERIOD_MS.unsettled;
          },
          (error: unknown) => {
            const isNews = !(error instanceof Overtaken) && !signal.aborted && problem !== messageOf(error);
            if (isNews)
              log.warn({ logger: 'certificates' }, `Cannot keep the certificates: ${(problem = messageOf(error))}`);
            return problem && this.#tls ? PERIOD_MS.settled : PERIOD_MS.unsettled;
          },
        );
        if (this.#tls) resolve();
        if (!signal.aborted) cancel = clock.at(clock.now() + period, () => void look());
      };
      signal.addEventListener('abort', () => resolve(cancel()));
      void look();
    });
  }

  /** Takes one step toward the wanted state, and says what it did. */
  async reconcile(
    cluster: ClusterPort,
    now: number,
    signal: AbortSignal,
  ): Promise<{ settled: boolean; done: string[] }> {
    const done: string[] = [];
    const read = async (part: Part): Promise<RawObject | undefined> => {
      const found = await cluster.get(this.#addresses[part], signal);
      if (!found.ok && found.reason !== 'not-found') throw errorOf(found);
      return found.ok ? found.object : undefined;
    };
    const write = async (part: Part, found: RawObject | undefined, edit: (object: RawObject) => RawObject) => {
      const { resource, namespace, name } = this.#addresses[part];
      const wanted = edit(
        found ?? { apiVersion: apiVersionOf(resource), kind: resource, metadata: { namespace, name } },
      );
      if (dequal(wanted, found)) return;
      const written = await cluster[found ? 'update' : 'create'](resource, wanted, signal);
      if (!written.ok) throw errorOf(written);
      done.push(`${found ? 'Updated' : 'Created'} the ${resource} ${name}`);
    };

    // The controller's Secret is read last. A write that rests on an older one then meets a conflict.
    const [gateway, deployment, webhook] = await Promise.all([
      read('gateway'),
      read('deployment'),
      this.#hasWebhook ? read('webhook') : undefined,
    ]);
    const controller = await read('controller');
    const saved = savedIn(controller) ?? adopted({ gateway, controller });
    const mayHaveStarted = !!gateway || (!!deployment && hasReadyPods(deployment));
    const issued = await this.#next({ saved, deployment, mayHaveStarted, now });

    await write('controller', controller, (secret) => withIssued(withTls(secret, issued, 'controller'), issued));
    this.#issued = issued;
    if (!dequal(this.#tls, tlsOf(issued, 'controller'))) this.#tls = tlsOf(issued, 'controller');
    if (now < (issued.knownAt ?? 0)) return { settled: false, done };
    await write('gateway', gateway, (secret) => withTls(secret, issued, 'gateway'));
    if (deployment) await write('deployment', deployment, (one) => withRestart(one, issued));
    if (webhook) await write('webhook', webhook, (one) => withCaBundle(one, issued));
    return { settled: issued.generations.length === 1 && !!webhook === this.#hasWebhook, done };
  }

  /** A renewal reaches the gateways only once the other replicas, which look now and then, have read it. */
  async #next(found: Omit<Situation, 'remembered' | 'hosts'>): Promise<Issued> {
    const { saved, now } = found;
    const known = saved ?? this.#issued;
    const issued = await nextIssued({ ...found, remembered: this.#issued, hosts: this.#hosts });
    const isRenewal = issued !== known && known?.generations.includes(issued.generations[0]);
    if (!isRenewal) return issued;
    return { ...issued, knownAt: now + PERIOD_MS[issued.generations.length > 1 ? 'settled' : 'unsettled'] + MARGIN_MS };
  }
}
