import * as harness from '../../test/cluster/harness/index.ts';
import type { Cluster, EchoServer, KubeObject } from '../../test/cluster/harness/index.ts';

/** A cluster whose routes each have a Service of their own with two endpoints. */
export class Estate {
  /** The first so many routes keep their endpoints. */
  static readonly STEADY_ROUTES = 100;
  readonly cluster: Cluster;
  size = 0;
  readonly #backends: [EchoServer, EchoServer];
  #moves = 0;

  private constructor(cluster: Cluster, backends: [EchoServer, EchoServer]) {
    this.cluster = cluster;
    this.#backends = backends;
  }

  static async start(): Promise<Estate> {
    const cluster = await harness.startCluster();
    const listeners = [{ name: 'http', protocol: 'HTTP', port: 80 }];
    await cluster.api.createAll([harness.gatewayClass(), harness.gateway({ listeners })]);
    return new Estate(cluster, [await harness.startEcho(cluster, 'a'), await harness.startEcho(cluster, 'b')]);
  }

  /** The Service and the EndpointSlice for a route of this name. */
  backendOf(name: string): KubeObject[] {
    const [service] = harness.serviceFor(this.#backends[0], { name });
    return [service!, harness.endpointSlice({ name, endpoints: this.#backends })];
  }

  get lastRoute(): string {
    return `route-${this.size - 1}`;
  }

  async growTo(size: number): Promise<void> {
    const names = Array.from({ length: size - this.size }, (_, index) => `route-${this.size + index}`);
    await this.cluster.api.createAll(names.flatMap((name) => [...this.backendOf(name), harness.httpRoute({ name })]));
    this.size = size;
  }

  /** Says which address is new, and gives the call that replaces one endpoint with it. Nothing listens there. */
  endpointChange(): { address: string; apply: () => Promise<unknown> } {
    const move = this.#moves++;
    const address = `10.244.${200 + Math.floor(move / 250)}.${1 + (move % 250)}`;
    const endpoints = [this.#backends[0].address, address].map((each) => ({
      addresses: [each],
      conditions: { ready: true },
    }));
    const name = `route-${Estate.STEADY_ROUTES + ((move * 389) % (this.size - Estate.STEADY_ROUTES))}`;
    return { address: `${address}:`, apply: () => this.cluster.api.patch('EndpointSlice', name, { endpoints }) };
  }
}
