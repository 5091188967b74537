import type { Fleet } from '../../machines/fleet.ts';
import type { ObjectKey } from '../../model/keys.ts';
import type { ParentReference } from '../../model/objects/index.ts';
import type { Entity, Fragment } from '../../model/plan.ts';
import { lookUp } from '../../model/table.ts';
import type { Judgement, Verdict } from '../../model/verdict.ts';
import type { GatewayView } from '../../model/view.ts';
import { fragmentsOf } from '../plans.ts';
import type { NodeStanding, ShownCondition } from './types.ts';

/** What a verdict and a stored status have in common. */
interface Conditioned {
  readonly conditions?: readonly Judgement[];
  readonly listeners?: readonly { readonly name: string; readonly conditions?: readonly Judgement[] }[];
  readonly parents?: readonly { readonly parentRef?: ParentReference; readonly conditions?: readonly Judgement[] }[];
  readonly ancestors?: readonly {
    readonly parentRef?: ParentReference;
    readonly ancestorRef?: ParentReference;
    readonly conditions?: readonly Judgement[];
  }[];
}

function flatten(status: Conditioned | undefined): ShownCondition[] {
  // Anyone may have written a stored status.
  const listOf = <T>(list: readonly T[] | undefined): T[] => (Array.isArray(list) ? list.filter(Boolean) : []);
  const scoped = (conditions: Conditioned['conditions'], scope?: string): ShownCondition[] =>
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
export function conditionsOf({ reporter }: Fleet, verdict: Verdict | undefined): ShownCondition[] {
  if (!verdict) return [];
  const judged = flatten(verdict.status);
  const stored = reporter.snapshot().subjects.all.find(({ key }) => key === verdict.key)?.stored?.status;
  const leftOpen = ({ type, scope }: ShownCondition): boolean => {
    const siblings = judged.filter((condition) => condition.scope === scope);
    return type === 'Programmed' && siblings.length > 0 && siblings.every((condition) => condition.type !== type);
  };
  return [...judged, ...flatten(stored as Conditioned | undefined).filter(leftOpen)];
}

export interface Yield {
  readonly entities: readonly Entity[];
  readonly uses: readonly ObjectKey[];
  /** The fragments that it takes effect in. */
  readonly fragments: readonly string[];
}

export function yieldOf({ revisions, rollout }: Fleet, key: ObjectKey): Yield {
  const [plan] = Object.values(revisions.get(rollout.context.wanted)?.plans ?? {});
  const all = plan ? fragmentsOf(plan) : [];
  const isOwn = ({ owner, fieldOwners = {} }: Entity): boolean => [owner, ...Object.values(fieldOwners)].includes(key);
  const own = all.flatMap((fragment) => (fragment.key === key ? fragment.entities : fragment.entities.filter(isOwn)));

  const hosts = new Set(own.filter(({ section }) => section === 'services').map(({ body }) => body['host']));
  const isUpstream = ({ section, body }: Entity): boolean => section === 'upstreams' && hosts.has(body['name']);
  const upstreamKeys = new Set(all.filter(({ entities }) => entities.some(isUpstream)).map((fragment) => fragment.key));
  const backends = all.filter((fragment) => upstreamKeys.has(fragment.key));
  const shaped: Fragment[] = [...all.filter((fragment) => fragment.key === key), ...backends];
  return {
    entities: [...new Set([...own, ...backends.flatMap(({ entities }) => entities)])],
    uses: shaped.flatMap(({ uses }) => uses),
    fragments: all.filter(({ uses }) => uses.includes(key)).map((fragment) => fragment.key),
  };
}

export function nodeStanding({ revisions, store, nodes }: Fleet, gateway: GatewayView, key: ObjectKey): NodeStanding {
  const { name, takesTraffic, runningRevision } = gateway;
  const node = { name, state: gateway.activity ?? gateway.state, takesTraffic };
  const revision = revisions.get(runningRevision);
  if (!revision) return { ...node, serves: gateway.state === 'ready' && !gateway.runningHash ? 'nothing' : 'unknown' };

  const row = lookUp(revision.editions, key);
  const withheld = nodes.get(gateway.id)?.context.serves?.withheld.includes(key);
  if (!row || withheld) return { ...node, revision: revision.number, serves: 'nothing' };
  const { uid, version, generation } = row.edition.object;
  const current = store.get(key);
  const isCurrent = current?.uid === uid && current.version === version;
  const serves = row.closed && !row.hidden ? 'closed' : isCurrent ? 'current' : 'earlier';
  return { ...node, revision: revision.number, serves, ...(generation > 0 && { generation }) };
}
