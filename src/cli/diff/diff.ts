import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { DocumentCache, readManifests, UNDATED, withRevision, type Input } from '../../adapters/files/index.ts';
import { groupBy } from '../../model/group.ts';
import type { ObjectKey } from '../../model/keys.ts';
import { sortedUnique } from '../../model/order.ts';
import type { RawObject } from '../../model/ports/cluster.ts';
import { diffRequests, hasRisk, type RequestDiff } from '../../query/diff/index.ts';
import type { Served } from '../../query/index.ts';
import { Vault } from '../../streams/index.ts';
import { compileFleets } from '../check/compile.ts';
import { checkNamespace, complete, isMadeUp, placed, servedBy, type Completed } from '../check/input.ts';
import { openKong } from '../check/kong.ts';
import type { CheckOptions } from '../check/options.ts';
import { clusterLines, unjudgedEdits } from './edits.ts';

export interface DiffReport extends RequestDiff {
  /** `risky`: a request loses a guard, or passes to another namespace. */
  readonly result: 'safe' | 'risky' | 'unjudged';
  /** Objects that are not in the input, and were taken to exist. */
  readonly assumed: readonly string[];
}

/** A file or folder of that name comes before a revision. */
async function readSide(side: string, namespace: string | undefined, cache: DocumentCache): Promise<Input> {
  if (side === '-' || existsSync(side)) return readManifests([side], namespace, { cache });
  return withRevision(side, async (path) => {
    const input = await readManifests([path], namespace, { cache });
    const named = (text: string): string =>
      text
        .replace(`${path.replace(/\/$/, '')}/`, side.includes(':') ? side.replace(/([^:/])\/?$/, '$1/') : `${side}:`)
        .replace(path, side);
    return {
      ...input,
      manifests: input.manifests.map((one) => ({ ...one, file: named(one.file) })),
      problems: input.problems.map((one) => ({ ...one, message: named(one.message) })),
    };
  });
}

/** As in a cluster, what the change adds is younger than what was there. An assumed Secret is the same on both sides. */
function appliedOver(base: Completed, head: Completed): Map<ObjectKey, RawObject> {
  const creationTimestamp = `${new Date().toISOString().slice(0, 19)}Z`;
  return new Map(
    [...head.objects].map(([key, object]) => {
      const assumed = key.startsWith('Secret/') && head.placeholders.has(key) && base.placeholders.get(key);
      const isDated = object.metadata['creationTimestamp'] !== UNDATED;
      if (assumed || base.objects.has(key) || isDated) return [key, assumed || object];
      return [key, { ...object, metadata: { ...object.metadata, creationTimestamp } }];
    }),
  );
}

/** A placeholder's are made up. */
function listenerPorts(served: readonly Served[], sides: readonly Completed[]): Record<string, number[]> {
  const listeners = served
    .flatMap(({ translated: { store } }) => [...store.all('Gateway').entries(), ...store.all('ListenerSet').entries()])
    .flatMap(([key, { listeners: all }]) =>
      sides.some(({ placeholders }) => placeholders.has(key as ObjectKey)) ? [] : all,
    );
  const byScheme = groupBy(listeners, ({ protocol }) => protocol.toLowerCase());
  return Object.fromEntries([...byScheme].map(([scheme, all]) => [scheme, [...new Set(all.map(({ port }) => port))]]));
}

/** Throws one line when it cannot run. */
export async function diff(from: string, to: string, options: Omit<CheckOptions, 'paths'>): Promise<DiffReport> {
  checkNamespace(options.namespace);
  if (from === '-' && to === '-') throw new Error('only one side can be standard input');
  const cache = new DocumentCache();
  const inputs = [await readSide(from, options.namespace, cache), await readSide(to, options.namespace, cache)];
  const unread = inputs.flatMap(({ problems }) => problems.map(({ message }) => message));
  if (unread.length > 0) return { result: 'unjudged', lines: [], unjudged: unread, assumed: [] };
  if (inputs.every(({ manifests }) => manifests.length === 0))
    throw new Error(`there is no object of Lockstep's in ${from} or ${to}`);

  const [base, head] = inputs.map((input) => complete(input, options)) as [Completed, Completed];
  // One vault, so that equal secrets have equal handles.
  const vault = new Vault(randomBytes(32));
  const kong = await openKong(options, vault, ({ owner }) => isMadeUp(base, owner) || isMadeUp(head, owner));
  const compile = async (side: Completed, objects = side.objects): Promise<Served[]> =>
    servedBy((await compileFleets(objects, side.settings, kong, vault)).fleets, side);
  let before: Served[], after: Served[];
  try {
    [before, after] = [await compile(base), await compile(head, appliedOver(base, head))];
  } finally {
    kong.close();
  }

  const found = diffRequests(before, after, listenerPorts([...before, ...after], [base, head]));
  const blocked = (side: string, fleets: readonly Served[]): string[] =>
    fleets.flatMap(({ notes = [] }) => notes.map((note) => `${side}: ${note}`));
  const sides = [
    { ...base, fleets: before },
    { ...head, fleets: after },
  ] as const;
  const unjudged = [...blocked(from, before), ...blocked(to, after), ...unjudgedEdits(sides), ...found.unjudged];
  return {
    result: found.lines.some(hasRisk) ? 'risky' : unjudged.length > 0 ? 'unjudged' : 'safe',
    lines: [...found.lines, ...clusterLines(sides)].map((line) => ({
      ...line,
      before: line.before && placed(base, line.before),
      after: line.after && placed(head, line.after),
    })),
    unjudged,
    assumed: sortedUnique([...base.assumed, ...head.assumed]),
  };
}
