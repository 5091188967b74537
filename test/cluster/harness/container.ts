import type { Api, KubeObject } from './api.ts';
import { request } from './http.ts';
import { startImage, type Launch, type Running } from './images.ts';
import { hostPort, newFolder } from './network.ts';
import type { Process } from './process.ts';
import { mountsOf, type Mount } from './volumes.ts';
import { sleep, waitFor } from './wait.ts';

export interface ContainerHost {
  api: Api;
  pod: KubeObject;
  address: string;
  kubeconfig: string;
  isHeld(container: string): boolean;
  onChange(): void;
}

// In place of the probe's own period, which cannot be under a second.
const PROBE_PERIOD_MS = 100;
const CRASH_BACKOFF_MS = 1000;

/** Keeps one container of a pod running and probed, as a kubelet would. */
export class Container {
  readonly name: string;
  ready = false;
  /** Why it could not be started, such as a failed build. */
  failure: unknown;
  readonly #spec: Record<string, any>;
  readonly #host: ContainerHost;
  readonly #done: Promise<void>;
  #running: Running | undefined;
  #folder = newFolder();
  #mounts: Mount[] | undefined;
  #starts = 0;
  #startedAt = '';
  readonly #ending = new AbortController();
  #restartAsked = false;

  constructor(spec: Record<string, any>, host: ContainerHost) {
    this.name = spec['name'];
    this.#spec = spec;
    this.#host = host;
    this.#done = this.#supervise().catch((error: unknown) => {
      if ((error as Error).name === 'AbortError') return;
      this.failure = error;
      console.error(`Could not start ${host.pod.metadata.name}/${this.name}`, error);
    });
  }

  get restartCount(): number {
    return Math.max(0, this.#starts - 1);
  }

  /** The process now running. */
  get process(): Process {
    const process = this.#running?.process;
    if (!process) throw new Error(`Container ${this.name} has no process: it is not running, or is an echo server`);
    return process;
  }

  /** Kills it and has it started again at the same address. Resolves once the old process is gone. */
  async restart({ keepPrefix = false } = {}): Promise<void> {
    const running = await waitFor(`container ${this.name} to run`, () => this.#running);
    if (!keepPrefix) this.#folder = newFolder();
    this.#restartAsked = true;
    running.kill();
    await running.exited;
  }

  /** Its sockets stay open, but nothing answers. */
  freeze(): void {
    this.process.signal('SIGSTOP');
  }

  thaw(): void {
    this.process.signal('SIGCONT');
  }

  /** The preStop sleep, then the stop signal, then SIGKILL when the grace period is over. */
  async terminate(graceSeconds: number): Promise<void> {
    this.#ending.abort();
    const deadline = setTimeout(() => void this.kill(), graceSeconds * 1000);
    const preStop = setTimeout(
      () => this.#running?.terminate(),
      (this.#spec['lifecycle']?.preStop?.sleep?.seconds ?? 0) * 1000,
    );
    await this.#done;
    clearTimeout(deadline);
    clearTimeout(preStop);
  }

  /** Ends it at once and for good. */
  kill(): Promise<void> {
    this.#ending.abort();
    this.#running?.kill();
    return this.#done;
  }

  status(): object {
    const state = this.#running
      ? { running: { startedAt: this.#startedAt } }
      : { waiting: { reason: this.failure ? 'RunContainerError' : 'ContainerCreating' } };
    const { name, ready, restartCount } = this;
    return { name, ready, restartCount, state, started: !!this.#running, image: this.#spec['image'], imageID: '' };
  }

  async #supervise(): Promise<void> {
    while (!this.#ending.signal.aborted) {
      if (this.#host.isHeld(this.name)) {
        await sleep(10);
        continue;
      }
      this.#mounts ??= await mountsOf(this.#host, this.#spec['volumeMounts'], this.#ending.signal);
      const running = await startImage(this.#spec['image'], await this.#launch());
      if (this.#ending.signal.aborted) running.kill();
      this.#running = running;
      this.#starts += 1;
      this.#startedAt = new Date().toISOString();
      this.#restartAsked = false;
      this.#setReady(!this.#spec['readinessProbe']);
      if (this.#spec['readinessProbe']) void this.#keepProbing(running);
      await running.exited;
      this.#running = undefined;
      this.#setReady(false);
      if (!this.#ending.signal.aborted && !this.#restartAsked) await sleep(CRASH_BACKOFF_MS);
    }
  }

  async #keepProbing(running: Running): Promise<void> {
    const { httpGet, timeoutSeconds, successThreshold, failureThreshold } = this.#spec['readinessProbe'];
    if (!httpGet) throw new Error(`Container ${this.name}: only httpGet probes are supported`);
    const port = this.#spec['ports']?.find(({ name }: any) => name === httpGet.port)?.containerPort ?? httpGet.port;
    const url = `${httpGet.scheme.toLowerCase()}://${hostPort(this.#host.address, port)}${httpGet.path}`;
    const headers = Object.fromEntries((httpGet.httpHeaders ?? []).map(({ name, value }: any) => [name, value]));
    for (let streak = 0; this.#running === running; await sleep(PROBE_PERIOD_MS)) {
      const reply = await request(url, { headers, timeoutMs: timeoutSeconds * 1000 }).catch(() => undefined);
      const passed = reply !== undefined && reply.status < 400;
      streak = passed === this.ready ? 0 : streak + 1;
      if (this.#running !== running || streak < (passed ? successThreshold : failureThreshold)) continue;
      streak = 0;
      this.#setReady(passed);
    }
  }

  #setReady(ready: boolean): void {
    this.ready = ready;
    this.#host.onChange();
  }

  async #launch(): Promise<Launch> {
    const { api, pod, address, kubeconfig } = this.#host;
    const { name, namespace = 'default', uid } = pod.metadata;
    const fields: Record<string, string> = {
      'metadata.name': name,
      'metadata.namespace': namespace,
      'metadata.uid': uid,
      'status.podIP': address,
    };
    const env: Record<string, string> = {};
    const expand = (text: string): string => text.replaceAll(/\$\((\w+)\)/g, (whole, key) => env[key] ?? whole);
    for (const { name: key, value = '', valueFrom } of this.#spec['env'] ?? []) {
      const ref = valueFrom?.secretKeyRef;
      const secret =
        ref && atob((await waitFor(key, () => api.get('Secret', `${namespace}/${ref.name}`)))['data'][ref.key]);
      const resolved = secret ?? (valueFrom ? fields[valueFrom.fieldRef?.fieldPath] : expand(value));
      if (resolved === undefined)
        throw new Error(`${key}: valueFrom can only name a Secret or ${Object.keys(fields).join(', ')}`);
      env[key] = resolved;
    }
    return {
      label: `${name}/${this.name}`,
      pod: { name, namespace, address },
      args: (this.#spec['args'] ?? []).map(expand),
      env,
      port: this.#spec['ports']?.[0]?.containerPort,
      folder: this.#folder,
      mounts: this.#mounts ?? [],
      kubeconfig,
    };
  }
}
