import type { Core } from '../../machines/core.ts';
import type { Fleet } from '../../machines/fleet.ts';
import { Affected } from '../../model/affected.ts';
import { parseKey, type ObjectKey } from '../../model/keys.ts';
import type { ClusterObject, ParentReference } from '../../model/objects/index.ts';
import type { Entity, Fragment } from '../../model/plan.ts';
import { lookUp } from '../../model/table.ts';
import type { Condition, Finding, Hold, Verdict } from '../../model/verdict.ts';
import type { CoreView, FleetView, GatewayView } from '../../model/view.ts';
import { RouteFailures } from '../failures.ts';
import { dependenciesOf, isRead } from '../graph.ts';
import { fragmentsOf } from '../plans.ts';
import { holdsIn } from '../state.ts';
import type { Dependency, Explanation, NodeStanding, RouteFailure, ShownCondition } from '../types.ts';
import { withoutGeneration } from '../wording.ts';

/** What the core knows about one object, in the fleet that has most to say of it. */
export interface Facts extends Finding, Pick<Explanation, 'conditions' | 'dependsOn' | 'holdsBack' | 'nodes'> {
  readonly view: CoreView;
  readonly fleet: Fleet;
  readonly fleetView: FleetView;
  readonly object: ClusterObject | undefined;
  readonly output: Output;
  readonly isReferenced: boolean;
  readonly failures: readonly RouteFailure[];
  /** Of any object in the same fleet. */
  readonly holdOf: (key: ObjectKey) => (Hold & { readonly since: number }) | undefined;
}

const MOST_DEPENDENCIES = 100;

export function factsAbout(core: Core, key: ObjectKey): Facts {
  const view = core.view();
  const fleet = core.fleetOf(key);
  const fleetView = view.fleets[core.fleets.indexOf(fleet)] as FleetView;
  const { compiler } = fleet;
  const object = core.object(key);
  const holds = holdsIn(fleet);
  const holdOf: Facts['holdOf'] = (held) => {
    const hold = holds.get(held);
    return hold && { ...withoutGeneration(hold, core.object(held)?.generation), since: hold.since };
  };
  const finding = { ...compiler.finding(key), hold: holdOf(key) };
  const output = outputOf(fleet, key);
  const gateways = output.takesEffect || finding.hold ? fleetView.gateways : [];
  return {
    ...finding,
    view,
    fleet,
    fleetView,
    object,
    output,
    conditions: conditionsOf(fleet, finding.verdict),
    dependsOn: object ? listDependencies(fleet, holds, key, output.uses) : [],
    holdsBack: new Affected([...holds.values()]).dependantsOf(key),
    nodes: gateways.map((gateway) => nodeStanding(fleet, gateway, key)),
    isReferenced: isRead(compiler.graph, key),
    // A route may have parents in several fleets.
    failures: core.fleets.flatMap((each) => new RouteFailures(each).of(key)),
    holdOf,
  };
}

/** Nearest first. `also` names objects that are known to have shaped its entities. */
function listDependencies(
  { compiler: { graph, store } }: Fleet,
  holds: ReadonlyMap<ObjectKey, Hold>,
  key: ObjectKey,
  also: readonly ObjectKey[],
): Dependency[] {
  const reached = dependenciesOf(graph, key, MOST_DEPENDENCIES);
  for (const needed of also) if (needed !== key && !reached.has(needed)) reached.set(needed, key);
  return [...reached].slice(0, MOST_DEPENDENCIES).flatMap(([needed, via]): Dependency[] => {
    const state = store.get(needed) ? (holds.get(needed)?.state ?? 'present') : 'missing';
    // A plugin's name is looked up under two kinds, and only one has to exist.
    if (state === 'missing' && parseKey(needed).kind === 'KongClusterPlugin') return [];
    return [{ key: needed, ...(via !== key && { via }), state }];
  });
}

/** What a verdict and a stored status have in common. */
interface WithConditions {
  readonly conditions?: readonly Condition[];
  readonly listeners?: readonly { readonly name: string; readonly conditions?: readonly Condition[] }[];
  readonly parents?: readonly { readonly parentRef?: ParentReference; readonly conditions?: readonly Condition[] }[];
  readonly ancestors?: readonly {
    readonly parentRef?: ParentReference;
    readonly ancestorRef?: ParentReference;
    readonly conditions?: readonly Condition[];
  }[];
}

function flatten(status: WithConditions | undefined): ShownCondition[] {
  // Anyone may have written a stored status.
  const listOf = <T>(list: readonly T[] | undefined): T[] => (Array.isArray(list) ? list.filter(Boolean) : []);
  const scoped = (conditions: WithConditions['conditions'], scope?: string): ShownCondition[] =>
    listOf(conditions).map(({ type, status, reason, message }) => ({
      type,
      status,
      reason,
      message,
      ...(scope && { scope }),
    }));
  const nameOf = (parent?: ParentReference): string => [parent?.name, parent?.sectionName].filter(Boolean).join('/');
  return [
    ...scoped(status?.conditions),
    ...listOf(status?.listeners).flatMap(({ name, conditions }) => scoped(conditions, `listener ${name}`)),
    ...listOf(status?.parents).flatMap(({ parentRef, conditions }) =>
      scoped(conditions, `parent ${nameOf(parentRef)}`),
    ),
    ...listOf(status?.ancestors).flatMap(({ parentRef, ancestorRef = parentRef, conditions }) =>
      scoped(conditions, `ancestor ${nameOf(ancestorRef)}`),
    ),
  ];
}

/** The verdict's conditions, and `Programmed` as the cluster has it where that depends on the fleet. */
function conditionsOf({ reporter }: Fleet, verdict: Verdict | undefined): ShownCondition[] {
  if (!verdict) return [];
  const computed = flatten(verdict.status);
  const stored = reporter.snapshot().subjects.all.find(({ key }) => key === verdict.key)?.stored?.status;
  const dependsOnFleet = ({ type, scope }: ShownCondition): boolean => {
    const siblings = computed.filter((condition) => condition.scope === scope);
    return type === 'Programmed' && siblings.length > 0 && siblings.every((condition) => condition.type !== type);
  };
  return [...computed, ...flatten(stored as WithConditions | undefined).filter(dependsOnFleet)];
}

/** An object's part in the wanted revision. */
interface Output {
  readonly entities: readonly Entity[];
  readonly uses: readonly ObjectKey[];
  /** The fragments that it takes effect in. */
  readonly fragments: readonly string[];
  readonly takesEffect: boolean;
}

function outputOf({ revisions, rollout }: Fleet, key: ObjectKey): Output {
  const [plan] = Object.values(revisions.get(rollout.context.wanted)?.plans ?? {});
  const all = plan ? fragmentsOf(plan) : [];
  const isOwn = ({ owner, fieldOwners = {} }: Entity): boolean => [owner, ...Object.values(fieldOwners)].includes(key);
  const own = all.flatMap((fragment) => (fragment.key === key ? fragment.entities : fragment.entities.filter(isOwn)));

  const hosts = new Set(own.filter(({ section }) => section === 'services').map(({ body }) => body['host']));
  const isUpstream = ({ section, body }: Entity): boolean => section === 'upstreams' && hosts.has(body['name']);
  const upstreamKeys = new Set(all.filter(({ entities }) => entities.some(isUpstream)).map((fragment) => fragment.key));
  const backends = all.filter((fragment) => upstreamKeys.has(fragment.key));
  const shaped: Fragment[] = [...all.filter((fragment) => fragment.key === key), ...backends];
  const entities = [...new Set([...own, ...backends.flatMap((fragment) => fragment.entities)])];
  const fragments = all.filter(({ uses }) => uses.includes(key)).map((fragment) => fragment.key);
  const takesEffect = entities.length > 0 || fragments.length > 0;
  return { entities, uses: shaped.flatMap(({ uses }) => uses), fragments, takesEffect };
}

function nodeStanding({ revisions, store, nodes }: Fleet, gateway: GatewayView, key: ObjectKey): NodeStanding {
  const { name, takesTraffic, runningRevision, downSince } = gateway;
  const isUp = downSince === undefined;
  const node = { name, state: gateway.activity ?? gateway.state, takesTraffic: takesTraffic && isUp };
  const revision = isUp ? revisions.get(runningRevision) : undefined;
  if (!revision) return { ...node, serves: gateway.state === 'ready' && !gateway.runningHash ? 'nothing' : 'unknown' };

  const row = lookUp(revision.snapshots, key);
  const withheld = nodes.get(gateway.id)?.context.serves?.withheld.includes(key);
  if (!row || withheld) return { ...node, revision: revision.number, serves: 'nothing' };
  const { uid, version, generation } = row.snapshot.object;
  const current = store.get(key);
  const isCurrent = current?.uid === uid && current.version === version;
  const serves = row.closed && !row.hidden ? 'closed' : isCurrent ? 'current' : 'earlier';
  return { ...node, revision: revision.number, serves, ...(generation > 0 && { generation }) };
}
