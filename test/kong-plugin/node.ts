import { assert, onTestFinished } from 'vitest';
import type { NodeFacts } from '../../src/model/node.ts';
import type { Entity, Plan } from '../../src/model/plan.ts';
import type { DeltaOptions, PostResult } from '../../src/model/ports/kong.ts';
import { EMPTY_TABLE } from '../../src/model/table.ts';
import { adminFor, never, serve, withFragments } from '../adapters/kong/support.ts';
import { startTestGateway, type TestGateway, type TestGatewayOptions } from '../support/gateway.ts';
import { visit } from '../support/visit.ts';

/** A backend that answers with its name and the path that it was asked for. Returns its address. */
export async function backend(name: string): Promise<string> {
  const { port } = await serve((request, response) => response.end(`${name} ${request.url}`));
  return `127.0.0.1:${port}`;
}

/** A gateway, and a controller's side of the Admin API. */
export class TestNode {
  readonly gateway: TestGateway;
  readonly address: { url: string };
  readonly admin = adminFor();
  facts!: NodeFacts;
  base: DeltaOptions['base'];

  private constructor(gateway: TestGateway) {
    this.gateway = gateway;
    this.address = { url: gateway.adminUrl };
  }

  static async start(options: Partial<TestGatewayOptions> = {}): Promise<TestNode> {
    const gateway = await startTestGateway({ flavor: 'expressions', workers: 2, companion: true, ...options });
    onTestFinished(() => gateway.stop());
    const node = new TestNode(gateway);
    await node.describe();
    return node;
  }

  async describe(): Promise<NodeFacts> {
    const described = await this.admin.describe(this.address, never);
    if (!described.ok) throw new Error(described.message);
    return (this.facts = described.facts);
  }

  planOf(entities: readonly Entity[]): Plan {
    const tableOf = (some: Entity[]) =>
      withFragments(EMPTY_TABLE, Object.fromEntries(some.map((one) => [`${one.section} ${one.body.id}`, [one]])));
    return {
      profile: this.facts.profile,
      config: tableOf(entities.filter(({ section }) => section !== 'targets')),
      targets: tableOf(entities.filter(({ section }) => section === 'targets')),
    };
  }

  async tryDelta(entities: readonly Entity[], options: DeltaOptions = { base: this.base }): Promise<PostResult> {
    const plan = this.planOf(entities);
    const result = await this.admin.delta(this.address, plan, options, never);
    if (result.ok && result.verdict === 'loaded') this.base = { plan, hash: result.rendering.hash };
    return result;
  }

  async delta(entities: readonly Entity[], options?: DeltaOptions): Promise<PostResult> {
    const result = await this.tryDelta(entities, options);
    assert(result.ok && 'serving' in result, `${JSON.stringify(result)}\n${await this.gateway.errorLog?.()}`);
    return result;
  }

  async postWhole(entities: readonly Entity[]): Promise<void> {
    const result = await this.admin.post(this.address, this.planOf(entities), { flatten: true }, never);
    assert(result.ok && result.verdict !== 'rejected', JSON.stringify(result));
    const options = { marker: result.rendering.marker, node: this.facts, assumeServingMs: 5000, patienceMs: 30_000 };
    assert.deepEqual(await this.admin.confirm(this.address, options, never), { confirmed: true });
  }

  async get(path: string) {
    return (await fetch(this.gateway.adminUrl + path)).json() as Promise<Record<string, any>>;
  }

  async hash(): Promise<string> {
    return (await this.get('/status'))['configuration_hash'];
  }

  /** The status, and for a 200 the body too. */
  async ask(line: string, headers?: Record<string, string>): Promise<string> {
    const { status, body } = await visit(this.gateway, line, headers);
    return status === 200 ? body : String(status);
  }

  /** Every different answer over enough new connections to reach each worker. */
  async answers(line: string, headers?: Record<string, string>): Promise<string[]> {
    const all = await Promise.all(Array.from({ length: 16 }, () => this.ask(line, headers)));
    return [...new Set(all)].sort();
  }

  /** Every different answer that the request gets while `work` runs. */
  async answersDuring(work: () => Promise<unknown>, line: string, headers?: Record<string, string>): Promise<string[]> {
    const seen = new Set<string>();
    const done = new AbortController();
    const client = async (): Promise<void> => {
      while (!done.signal.aborted) seen.add(await this.ask(line, headers).catch(() => 'no answer'));
    };
    await Promise.all([work().finally(() => done.abort()), client(), client(), client(), client()]);
    return [...seen].sort();
  }
}
