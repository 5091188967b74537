import { failure } from '../../model/failure.ts';
import { describeKey, parseKey } from '../../model/keys.ts';
import type { WatchSpec } from '../../model/requests.ts';
import type { WatchEvent } from '../../streams/index.ts';
import type { Feeds } from '../feeds.ts';
import type { ShellDeps } from '../deps.ts';
import type { Handlers } from './handler.ts';
import { readByName } from './read-by-name.ts';

export function watchRequests({ cluster }: ShellDeps, feeds: Feeds): Handlers<'list' | 'watch' | 'fetch-secret'> {
  /** What a cancelled call still brings could overtake the call that took its place. */
  function send(spec: WatchSpec, signal: AbortSignal, event: WatchEvent): void {
    if (!signal.aborted) feeds.send(spec, event);
  }

  return {
    async list({ watch: spec }, { signal }) {
      const watch = spec.id;
      send(spec, signal, { watch, type: 'list-started' });
      const listed = await cluster.list(
        spec.scope,
        (items) => send(spec, signal, { watch, type: 'page', items }),
        signal,
      );
      // Starting over lets go of the pages of a list that broke off.
      if (!listed.ok) send(spec, signal, { watch, type: 'list-started' });
      if (listed.ok || listed.reason === 'absent') send(spec, signal, { watch, type: 'list-finished' });
      return listed;
    },

    watch: ({ watch: spec, from }, { signal, progress }) =>
      cluster.watch(
        spec.scope,
        from,
        {
          opened: progress,
          event: (action, object) => send(spec, signal, { watch: spec.id, type: 'event', action, object }),
        },
        signal,
      ),

    async 'fetch-secret'({ key }, { signal }) {
      const { namespace, name } = parseKey(key);
      const spec = feeds.secretWatch(namespace);
      if (!spec) return failure('not-found', `${describeKey(key)} is in no watched namespace`);
      const read = await readByName(cluster, { resource: 'Secret', namespace, name }, signal);
      if (!read.ok) return read;
      if (!read.object) return failure('not-found', `${describeKey(key)} does not exist`);
      send(spec, signal, { watch: spec.id, type: 'fetched', object: read.object });
      return { ok: true };
    },
  };
}
