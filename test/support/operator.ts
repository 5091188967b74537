import { pause, resume, rollback } from '../../src/cli/brake/actions.ts';
import { Mailbox, type Installation } from '../../src/cli/mailbox.ts';
import type { Selection } from '../../src/model/brake.ts';
import type { ClusterPort } from '../../src/model/ports/cluster.ts';
import type { When } from '../../src/model/questions.ts';

type Options = Partial<Selection> & { dryRun?: boolean; allowUnguarded?: boolean; reason?: string };

/** Does what the commands do, on any cluster. Each gives what it would print. */
export class Operator {
  readonly mailbox: Mailbox;
  #orders = 0;

  constructor(cluster: ClusterPort, installation: Installation = { namespace: 'kong', electionId: 'lockstep' }) {
    this.mailbox = new Mailbox(cluster, installation, 30_000);
  }

  pause(reason: string, options: Options = {}): Promise<string> {
    return this.#run({ ...options, reason }, (asked, say) => pause(this.mailbox, asked, say));
  }

  rollback(when: When, options: Options = {}): Promise<string> {
    return this.#run(options, (asked, say) => rollback(this.mailbox, asked, { ...options, when }, say));
  }

  resume(options: Options = {}): Promise<string> {
    return this.#run(options, (asked, say) => resume(this.mailbox, asked, options, say));
  }

  history(options: Partial<Selection> & { host?: string; limit?: number } = {}) {
    return this.mailbox.ask<'history'>({ type: 'history', namespaces: [], objects: [], limit: 100, ...options });
  }

  /** The point that a later rollback can come back to. */
  async now(): Promise<{ number: number }> {
    const { changes, begins } = await this.history();
    return { number: (changes[0] ?? begins).number };
  }

  async #run({ namespaces = [], objects = [], reason = `order ${++this.#orders}` }: Options, act): Promise<string> {
    const lines: string[] = [];
    await act({ namespaces, objects, reason }, (...said: string[]) => lines.push(...said));
    return lines.join('\n');
  }
}
