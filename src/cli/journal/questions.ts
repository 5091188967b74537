import { Replayer, type Point, type Recording } from '../../journal/index.ts';
import type { Core } from '../../machines/core.ts';
import { DEFAULT_FLEET } from '../../model/node.ts';
import type { Plan } from '../../model/plan.ts';
import { count, describeEntry, diffPlans, History, parseObjectKey, redact, showPlan } from '../../query/index.ts';
import type { EntityChange, Entry } from '../../query/index.ts';
import type { Moment } from './open.ts';
import { jsonLines, timeOf, type Report } from '../terminal.ts';

// What `replay` can be asked about a moment of a run.

interface Reached {
  readonly core: Core;
  readonly stamp: { readonly run: string; readonly seq: number; readonly at: number };
  readonly heading: string;
}

export function reach({ run, point }: Moment): Reached {
  const replayer = new Replayer(run);
  const core = replayer.seek(point);
  const stamp = { run: run.header.run, seq: replayer.resolve(point), at: core.view().at };
  return { core, stamp, heading: `step ${stamp.seq}, ${timeOf(stamp.at)}` };
}

function describeState(value: unknown): string {
  if (typeof value === 'string') return value;
  const parts = Object.entries(value as object).map(([name, child]) =>
    [name, describeState(child)].filter(Boolean).join('.'),
  );
  return parts.length > 1 ? `(${parts.join(', ')})` : parts.join('');
}

/** Every actor's state, or one actor's with its context. A gateway's actor also goes by the gateway's name. */
export function stateAt(moment: Moment, name: string | undefined): Report {
  const { core, stamp, heading } = reach(moment);
  const actors = core.actors().map(({ name: actor, snapshot }) => {
    const context = snapshot.context as { member?: { name: string } };
    return { actor, gateway: context.member?.name, state: snapshot.value as unknown, context };
  });
  const lineOf = ({ actor, gateway, state }: (typeof actors)[number]): string =>
    `${actor}${gateway ? ` (${gateway})` : ''}: ${describeState(state)}`;
  if (name === undefined) {
    const json = {
      ...stamp,
      actors: actors.map(({ actor, gateway, state }) => ({ actor, gateway, state })),
      view: core.view(),
    };
    return { json, lines: [`After ${heading}`, ...actors.map(lineOf)] };
  }
  const found = actors.find(({ actor, gateway }) => actor === name || gateway === name || actor.endsWith(`/${name}`));
  const names = actors.map(({ actor, gateway }) => gateway ?? actor).join(', ');
  if (!found) throw new Error(`there is no actor "${name}" after ${heading}: there are ${names}`);
  const context = redact(found.context);
  return { json: { ...stamp, ...found, context }, lines: [`After ${heading}`, lineOf(found), ...jsonLines(context)] };
}

/** Pods of different fleets may have the same name. */
export interface ConfigOwner {
  readonly fleet?: string;
  readonly gateway?: string;
}

/** A fleet's wanted revision, the shared one's unless told, or what one gateway had loaded. */
function configOf(
  { core, heading }: Reached,
  { fleet: named, gateway }: ConfigOwner,
): { revision?: number; plan?: Plan } {
  const fleets = core.fleets.filter(({ name }) => name === (named ?? name));
  if (fleets.length === 0) {
    const known = core.fleets.map(({ name }) => name).join(', ');
    throw new Error(`there is no fleet "${named}" after ${heading}: there are ${known}`);
  }
  if (gateway === undefined) {
    const [fleet] = fleets;
    const wanted = fleet?.revisions.get(fleet.rollout.context.wanted);
    return { revision: wanted?.number, plan: Object.values(wanted?.plans ?? {})[0] };
  }
  const nodes = fleets.flatMap(({ nodes: { all }, revisions }) =>
    all.map(({ context }) => ({ ...context, revisions })),
  );
  const node = nodes.find(({ member }) => member.name === gateway);
  const names = nodes.map(({ member }) => member.name).join(', ') || 'none';
  if (!node) throw new Error(`there is no gateway "${gateway}" after ${heading}: there are ${names}`);
  return node.revisions.build(node.loaded?.build) ?? {};
}

export function configAt(moment: Moment, owner: ConfigOwner): Report {
  const reached = reach(moment);
  const { revision, plan } = configOf(reached, owner);
  const name = owner.gateway ?? owner.fleet;
  if (!plan) throw new Error(`no configuration is known${name ? ` for ${name}` : ''} after ${reached.heading}`);
  const config = showPlan(plan);
  return {
    json: { ...reached.stamp, revision, profile: plan.profile.id, config },
    lines: [`# Revision ${revision} for ${plan.profile.id}, after ${reached.heading}`, ...jsonLines(config)],
  };
}

function describeChange({ change, section, id, name, owner, fields }: EntityChange): string[] {
  const side = (value: unknown): string => JSON.stringify(value) ?? '(unset)';
  return [
    `${{ added: '+', removed: '-', changed: '~' }[change]} ${section} ${name ?? id} (${owner})`,
    ...fields.map(({ path, before, after }) => {
      const [was, is] = [side(before), side(after)];
      return `    ${path}: ${was === is ? 'another secret value' : `${was} -> ${is}`}`;
    }),
  ];
}

export function diffBetween(from: Moment, to: Moment, owner: ConfigOwner): Report {
  const sideAt = (moment: Moment) => {
    const reached = reach(moment);
    const { revision, plan } = configOf(reached, owner);
    const label = `${revision === undefined ? 'no revision' : `revision ${revision}`} (${reached.heading})`;
    return { plan, label, stamp: { ...reached.stamp, revision } };
  };
  const [before, after] = [sideAt(from), sideAt(to)];
  const changes = diffPlans(before.plan, after.plan);
  const lines = [
    `From ${before.label} to ${after.label}: ${count(changes.length, 'change')}`,
    ...(from.run === to.run ? [] : ['Secrets cannot be compared across runs, so each one shows as changed.']),
    ...changes.flatMap(describeChange),
  ];
  return { json: { from: before.stamp, to: after.stamp, changes }, lines };
}

function timelineRow(entry: Entry): string {
  const gateway = 'gateway' in entry ? `${entry.gateway} ` : '';
  const fleet = 'fleet' in entry && entry.fleet !== DEFAULT_FLEET ? ` (fleet ${entry.fleet})` : '';
  return `${timeOf(entry.at)} ${String(entry.seq).padStart(7)}  ${gateway}${describeEntry(entry)}${fleet}`;
}

/** From the records alone, so it is the same whichever build reads them. */
export function timelineOf(
  runs: readonly Recording[],
  until: Point,
  about: { object?: string; gateway?: string },
): Report {
  const key = about.object === undefined ? undefined : parseObjectKey(about.object);
  const pick = (history: History): readonly Entry[] =>
    key ? history.ofObject(key) : about.gateway === undefined ? history.entries : history.ofGateway(about.gateway);
  const reached = ({ seq, at }: Entry): boolean => ('seq' in until ? seq <= until.seq : at <= until.at);
  const found = runs.map((run) => ({ run: run.header.run, entries: pick(History.of(run)).filter(reached) }));
  const lines = found.flatMap(({ run, entries }) => [
    ...(runs.length > 1 && entries.length > 0 ? [`Run ${run}`] : []),
    ...entries.map(timelineRow),
  ]);
  return {
    json: { entries: found.flatMap(({ run, entries }) => entries.map((entry) => ({ run, ...entry }))) },
    lines: lines.length > 0 ? lines : [`The journal has nothing about ${key ?? about.gateway ?? 'that time'}.`],
  };
}
