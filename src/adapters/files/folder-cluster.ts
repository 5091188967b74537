import { opendirSync } from 'node:fs';
import { failure, type Failure } from '../../model/failure.ts';
import { parseKey, type ObjectKey } from '../../model/keys.ts';
import { addressOf, MemoryObjects } from '../../model/memory-objects.ts';
import type { ClusterPort, ObjectAddress, RawObject } from '../../model/ports/cluster.ts';
import { FolderReader, type FolderContent } from './folder-reader.ts';
import { FolderWatcher } from './folder-watcher.ts';
import { identityOf, withNamespaces } from './manifest.ts';
import { problemFrom, type Problem } from './problem.ts';

export interface FolderOptions {
  /** Called once for each problem, when it appears. */
  readonly onProblem: (problem: Problem) => void;
  /** How long the folder must be left alone before it is read. */
  readonly quietMs?: number;
  /** How often to look for changes that the system did not announce. */
  readonly pollMs?: number;
}

const EVENTS_KEPT = 1000;

/** A cluster whose objects are the manifests in a folder. Writes stay in memory. Throws if there is no such folder. */
export function createFolderCluster(dir: string, options: FolderOptions): ClusterPort {
  const { onProblem, quietMs = 100, pollMs = 5000 } = options;
  requireFolder(dir);
  const objects = createStorage();
  const watcher = new FolderWatcher(pollMs, () => void refresh());
  const reader = new FolderReader(dir, quietMs, ({ folders }) => watcher.follow(folders));
  let served: ReadonlyMap<ObjectKey, RawObject> | undefined;
  let incomplete: Failure | undefined;
  let reported = new Set<string>();
  let closed = false;

  function take({ manifests, problems, duplicates, unsupported }: FolderContent): void {
    const all = [...problems, ...duplicates, ...unsupported];
    for (const problem of all) if (!reported.has(problem.message)) onProblem(problem);
    reported = new Set(all.map(({ message }) => message));

    // A file that is broken at the start fails every list: its objects are unknown, and a partial list would look complete.
    incomplete = !served && problems[0] ? failure('error', problems[0].message) : undefined;
    if (incomplete) return;
    const before = served;
    const wanted = (served = withNamespaces(manifests));
    objects.together(() => {
      for (const [key, object] of wanted) if (before?.get(key) !== object) objects.put(parseKey(key).kind, object);
      for (const key of before?.keys() ?? []) {
        const { kind: resource, namespace, name } = parseKey(key);
        if (!wanted.has(key)) objects.remove({ resource, namespace, name });
      }
    });
  }

  let reading = Promise.resolve();
  let queued = false;
  /** One read at a time, and at most one more waiting. */
  function refresh(): Promise<void> {
    if (queued) return reading;
    queued = true;
    return (reading = reading.then(async () => {
      queued = false;
      const manifests = closed ? undefined : await reader.read();
      if (manifests && !closed) take(manifests);
    }));
  }

  const firstRead = refresh();
  const port = objects.port(async ({ verb }) => {
    await firstRead;
    return verb === 'list' || verb === 'watch' ? incomplete : undefined;
  });
  return {
    ...port,
    close() {
      closed = true;
      watcher.close();
      port.close();
    },
  };
}

function createStorage(): MemoryObjects {
  // A recreated object gets its old uid, so its generation must keep counting, or two versions would look the same.
  const lastGenerations = new Map<string | undefined, number>();
  const objects = new MemoryObjects({
    identify(address) {
      const identity = identityOf(address);
      return { ...identity, generation: lastGenerations.get(identity.uid) };
    },
  });
  const events: ObjectAddress[] = [];
  objects.onChange(({ type, resource, object }) => {
    if (resource !== 'Event') {
      if (type === 'DELETED') lastGenerations.set(object.metadata.uid, Number(object.metadata['generation']));
    } else if (type === 'ADDED') {
      events.push(addressOf(resource, object));
      for (const oldest of events.splice(0, events.length - EVENTS_KEPT)) objects.remove(oldest);
    }
  });
  return objects;
}

function requireFolder(dir: string): void {
  try {
    opendirSync(dir).closeSync();
  } catch (error) {
    const isFile = (error as NodeJS.ErrnoException).code === 'ENOTDIR';
    throw new Error(
      `cannot read manifests from ${isFile ? `${dir}: it is not a folder` : problemFrom(dir, error).message}`,
    );
  }
}
