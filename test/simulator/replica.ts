import { Core } from '../../src/machines/core.ts';
import type { Command } from '../../src/model/commands.ts';
import type { Input } from '../../src/model/inputs.ts';
import type { Request } from '../../src/model/requests.ts';
import type { Settings } from '../../src/model/settings.ts';
import { createLogger } from '../../src/runtime/logs/logger.ts';
import { Shell } from '../../src/runtime/shell.ts';
import { Vault } from '../../src/streams/index.ts';
import { ApiLink, LONGEST_TRAVEL_MS } from './api-link.ts';
import type { ModelNode } from './kong/node.ts';
import { modelKong, type Wiring } from './kong/port.ts';
import { BRAKE, CONTROLLER_NAME } from './manifests.ts';
import { ADMIN_SERVICE } from './pod.ts';
import { TIMES, type Scene } from './scene.ts';

export interface Step {
  readonly input: Input;
  readonly commands: readonly Command[];
  /** What the input answers, if it is a result. */
  readonly request?: Request;
}

const STOP_PATIENCE_MS = 3000;
const LOG = createLogger({ level: 'error', format: 'text' });

function settingsOf({ setup }: Scene, name: string, sidecarOf: ModelNode | undefined): Settings {
  const { namespace } = ADMIN_SERVICE;
  const { leaseMs, renewDeadlineMs, retryMs, settleMs, probeIntervalMs } = TIMES;
  const { url = '', name: nodeName = '' } = sidecarOf ?? {};
  const fixed = [{ id: url, name: nodeName, url, serving: true, terminating: false }];
  const ofKong = ['KongPlugin', 'KongClusterPlugin', 'KongConsumer', 'ReferenceGrant'] as const;
  return {
    identity: name,
    controllerName: CONTROLLER_NAME,
    ingressClass: 'kong',
    publishAddresses: ['127.0.0.1'],
    onMissingPlugin: 'close',
    trustedNamespaces: [namespace],
    fallback: setup.fallback,
    settleMs,
    kinds: ['Service', 'EndpointSlice', 'Secret', 'GatewayClass', 'Gateway', 'HTTPRoute', 'Ingress', ...ofKong],
    namespaces: [],
    fleet: sidecarOf ? { fixed } : { discovery: ADMIN_SERVICE },
    election: { namespace, name: 'lockstep', leaseMs, renewDeadlineMs, retryMs },
    ledger: { namespace, name: 'lockstep-ledger' },
    ...(setup.brake && { brake: BRAKE }),
    ...(setup.oneAtATime && { maxConcurrentPushes: 1 }),
    probeIntervalMs,
    vetLimit: setup.vetLimit,
    updateStatus: true,
    emitEvents: true,
    pod: { namespace, name },
  };
}

/** The shell shows its observers no input on which the core threw, and a journal should have that one too. */
class WatchedCore extends Core {
  unfinished: Input | undefined;

  override step(input: Input): Command[] {
    this.unfinished = input;
    const commands = super.step(input);
    this.unfinished = undefined;
    return commands;
  }
}

/** One life of one controller process: the real core, streams and shell. */
export class Replica {
  readonly name: string;
  readonly sidecarOf: ModelNode | undefined;
  readonly settings: Settings;
  readonly link: ApiLink;
  readonly steps: Step[] = [];
  state: 'running' | 'stopping' | 'ended' = 'running';
  onStep: (step: Step) => void = () => {};
  onEnd: () => void = () => {};
  readonly #scene: Scene;
  readonly #core: WatchedCore;
  readonly #shell: Shell;
  readonly #requests = new Map<string, Request>();

  constructor(scene: Scene, name: string, sidecarOf: ModelNode | undefined, wiring: Omit<Wiring, 'unsealer'>) {
    const vault = new Vault(Buffer.from(name));
    this.name = name;
    this.sidecarOf = sidecarOf;
    this.settings = settingsOf(scene, name, sidecarOf);
    this.link = new ApiLink(scene, name);
    this.#scene = scene;
    this.#core = new WatchedCore(this.settings);
    this.#shell = new Shell({
      settings: this.settings,
      core: this.#core,
      cluster: this.link.port,
      kong: modelKong(scene, { ...wiring, unsealer: vault }),
      vault,
      clock: scene.clock,
      log: LOG,
      onCrash: (error) => scene.crash(name, error),
    });
    this.#shell.observe((input, commands) => this.#stepped(input, commands));
  }

  /** With the one on which the core threw, if it did. */
  get inputs(): Input[] {
    return this.steps.map(({ input }) => input).concat(this.#core.unfinished ?? []);
  }

  get brake(): Core['brake'] {
    return this.#core.brake;
  }

  /** What its readiness probe would say. */
  get ready(): boolean {
    return this.state === 'running' && this.#core.view().readiness.every(({ ok }) => ok);
  }

  /** Whether it tells its operator that it pushes nothing. */
  get holdsPushes(): boolean {
    return this.#core.view().fleets.some(({ pushesHeld }) => pushesHeld !== undefined);
  }

  start(): void {
    this.#shell.input({ type: 'started' });
  }

  stop(): void {
    this.state = 'stopping';
    this.#shell.input({ type: 'stopping' });
    this.#scene.clock.after(STOP_PATIENCE_MS, () => {
      if (this.state === 'stopping' && !this.link.troubled('Lease', STOP_PATIENCE_MS + LONGEST_TRAVEL_MS))
        this.#scene.violate('stop', `${this.name} does not finish stopping`);
      this.kill();
    });
  }

  kill(): void {
    this.state = 'ended';
    this.#shell.close();
    this.link.port.close();
    this.onEnd();
  }

  #stepped(input: Input, commands: readonly Command[]): void {
    const step = { input, commands, request: input.type === 'result' ? this.#requests.get(input.id) : undefined };
    for (const command of commands) if (command.type === 'request') this.#requests.set(command.id, command.request);
    this.steps.push(step);
    this.onStep(step);
    if (this.state === 'stopping' && this.#core.stopped) this.#scene.clock.soon(() => this.kill());
  }
}
