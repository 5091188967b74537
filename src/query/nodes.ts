import type { Fleet } from '../machines/fleet.ts';
import { fleetView } from '../machines/view.ts';
import type { Member } from '../model/node.ts';
import type { Plan } from '../model/plan.ts';

export interface PickedNode {
  readonly node: Member;
  /** The plan that is wanted of it. */
  readonly plan?: Plan;
  readonly idle: boolean;
}

/** The node to send a read-only call to: preferably one that is in service and is not being pushed to. */
export function pickNode(fleet: Fleet): PickedNode | undefined {
  const memberOf = (id: string): Member | undefined => fleet.nodes.get(id)?.context.member;
  const usable = fleetView(fleet)
    .gateways.filter(({ state, activity }) => state === 'ready' && activity !== 'incompatible')
    .sort((a, b) => Number(b.takesTraffic) - Number(a.takesTraffic));
  const inService = usable.filter(({ id }) => memberOf(id)?.serving);
  const gateway = inService.find(({ activity }) => activity === 'serving') ?? inService[0] ?? usable[0];
  const node = gateway && memberOf(gateway.id);
  const plan = fleet.revisions.build(gateway?.wantedBuild)?.plan;
  return node && { node, plan, idle: gateway.activity === 'serving' };
}
