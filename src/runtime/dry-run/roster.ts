import type { Input } from '../../model/inputs.ts';
import { DEFAULT_FLEET, type Member } from '../../model/node.ts';
import type { Plan } from '../../model/plan.ts';
import type { ShellDeps } from '../deps.ts';

/** Follows the fleet's members, so that a node can be asked something without the core's knowing. */
export class Roster {
  readonly #core: ShellDeps['core'];
  readonly #fleet: string;
  #members: readonly Member[];

  constructor({ core, settings: { fleet } }: ShellDeps, name = DEFAULT_FLEET) {
    this.#core = core;
    this.#fleet = name;
    this.#members = 'fixed' in fleet && name === DEFAULT_FLEET ? fleet.fixed : [];
  }

  observe(input: Input): void {
    if (input.type === 'members' && input.fleet === this.#fleet) this.#members = input.members;
  }

  /** A node that speaks for the fleet, idle if any is, with the plan that is wanted of it. */
  spokesman(): { readonly node: Member; readonly plan?: Plan; readonly idle: boolean } | undefined {
    const able = (this.#core.view().fleets.find(({ name }) => name === this.#fleet)?.gateways ?? [])
      .filter(({ state, activity }) => state === 'ready' && activity !== 'incompatible')
      .sort((a, b) => Number(b.takesTraffic) - Number(a.takesTraffic));
    const inService = this.#members.filter(({ serving }) => serving).map(({ id }) => id);
    const proven = able.filter(({ id }) => inService.includes(id));
    const gateway = proven.find(({ activity }) => activity === 'serving') ?? proven[0] ?? able[0];
    const node = this.#members.find(({ id }) => id === gateway?.id);
    if (!gateway || !node) return undefined;
    const plan = gateway.wantedBuild ? this.#core.plan(this.#fleet, gateway.wantedBuild) : undefined;
    return { node, plan, idle: gateway.activity === 'serving' };
  }
}
