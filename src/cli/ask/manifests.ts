import { randomBytes } from 'node:crypto';
import { readManifests } from '../../adapters/files/index.ts';
import { parseRequest, tracer, type AskedRequest, type Trace } from '../../query/index.ts';
import { listNames, listProblems } from '../../query/text.ts';
import { Vault } from '../../streams/index.ts';
import { compileFleets } from '../check/compile.ts';
import { checkNamespace, complete, isMadeUp, placed, servedBy } from '../check/input.ts';
import { openKong } from '../check/kong.ts';
import type { CheckOptions } from '../check/options.ts';

const PROBLEMS_SHOWN = 3;

/** What a controller that starts afresh on these manifests would do with a request. */
export async function traceInManifests(asked: AskedRequest, options: CheckOptions): Promise<Trace> {
  const request = parseRequest(asked);
  checkNamespace(options.namespace);
  const input = await readManifests(options.paths, options.namespace);
  if (input.problems.length > 0)
    throw new Error(
      listProblems(
        input.problems.map(({ message }) => message),
        PROBLEMS_SHOWN,
      ),
    );
  if (input.manifests.length === 0) throw new Error(`there is no object of Lockstep's in ${options.paths.join(', ')}`);

  const completed = complete(input, options);
  const { objects, settings, assumed } = completed;
  const vault = new Vault(randomBytes(32));
  const kong = await openKong(options, vault, ({ owner }) => isMadeUp(completed, owner));
  const { fleets } = await compileFleets(objects, settings, kong, vault).finally(() => kong.close());
  const trace = tracer(servedBy(fleets, completed))(request, asked.fleet);

  const notes = assumed.length > 0 ? [`Not in the input, and assumed to exist: ${listNames(assumed)}.`] : [];
  return {
    ...trace,
    rule: trace.rule && placed(completed, trace.rule),
    beaten: trace.beaten.map((rule) => placed(completed, rule)),
    misses: trace.misses.map((rule) => placed(completed, rule)),
    notes: [...trace.notes, ...notes],
  };
}
