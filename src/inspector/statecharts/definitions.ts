import type { AnyStateMachine, AnyStateNode, StateValue } from 'xstate';
import { provisionerMachine } from '../../machines/provisioner/machine.ts';
import { brakeMachine } from '../../machines/brake/machine.ts';
import { compileMachine } from '../../machines/compile/machine.ts';
import { syncMachine } from '../../machines/config-sync/machine.ts';
import { gatewayMachine } from '../../machines/gateway/machine.ts';
import { leadershipMachine } from '../../machines/leadership.ts';
import { reportingMachine } from '../../machines/reporting/machine.ts';
import { rolloutMachine } from '../../machines/rollout/machine.ts';
import { watchMachine } from '../../machines/watch.ts';
import { isWithin } from './chart.ts';
import type { Arrow, ChartState, ChartTransition } from './chart.ts';

/** What the factories are given. These machines are only read, and never run. */
const NOTHING: never = new Proxy({}, { get: () => NOTHING }) as never;

function guardName(guard: unknown): string | undefined {
  if (guard === undefined || typeof guard === 'string') return guard;
  const { name, type, guards = [] } = guard as { name?: string; type?: string; guards?: unknown[] };
  if (guards.length === 0) return type ?? name;
  // The bundler numbers functions whose names clash.
  const operator = name?.replace(/\d+$/, '');
  return operator === 'not' ? `not ${guardName(guards[0])}` : guards.map(guardName).join(` ${operator} `);
}

function transitionsOf(node: AnyStateNode): ChartTransition[] {
  const own = [...[...node.transitions.values()].flat(), ...(node.always ?? [])].flatMap(
    ({ target = [], eventType, guard }) =>
      target.map(({ id }) => ({ source: node.id, target: id, event: eventType as string, guard: guardName(guard) })),
  );
  return [...own, ...Object.values(node.states).flatMap(transitionsOf)];
}

/** A transition is drawn in the innermost state that holds both its ends, so no arrow crosses a border. */
function arrowsIn(node: AnyStateNode, transitions: readonly ChartTransition[]): Arrow[] {
  const childWith = (id: string) => Object.values(node.states).find((child) => isWithin(id, child.id))?.id;
  const arrows = new Map<string, Arrow>();
  for (const transition of transitions) {
    const { source, target } = transition;
    const [from, to] = [childWith(source), childWith(target)];
    if (!to || !isWithin(source, node.id) || (from === to && target !== to)) continue;
    const key = `${from} ${to}`;
    arrows.set(key, { from, to, transitions: [...(arrows.get(key)?.transitions ?? []), transition] });
  }
  return [...arrows.values()];
}

export function chartOf(machine: AnyStateMachine): ChartState {
  const transitions = transitionsOf(machine.root);
  const describe = (node: AnyStateNode): ChartState => ({
    id: node.id,
    name: node.key,
    type: node.type,
    description: node.description,
    initial: node.type === 'compound' ? node.initial.target[0]?.id : undefined,
    children: Object.values(node.states).map(describe),
    arrows: arrowsIn(node, transitions),
  });
  return describe(machine.root);
}

export function statecharts(): ChartState[] {
  const ofFleet = [gatewayMachine, syncMachine, compileMachine, rolloutMachine, reportingMachine];
  return [
    ...ofFleet.map((make) => make(NOTHING)),
    leadershipMachine,
    watchMachine,
    brakeMachine(NOTHING),
    provisionerMachine,
  ].map(chartOf);
}

/** The innermost active states, one for each parallel region, as paths below the machine. */
export function activePaths(value: StateValue): string[] {
  if (typeof value === 'string') return [value];
  return Object.entries(value).flatMap(([name, inner = {}]) => {
    const paths = activePaths(inner);
    return paths.length > 0 ? paths.map((path) => `${name}.${path}`) : [name];
  });
}
