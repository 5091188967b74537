import { identityOf } from '../../adapters/files/manifest.ts';
import type { Core } from '../../machines/core.ts';
import { concerns } from '../../machines/fleets/dedicated.ts';
import { keyOf, parseKey, type ObjectKey } from '../../model/keys.ts';
import type { Kind } from '../../model/kinds.ts';
import { MemoryObjects } from '../../model/memory-objects.ts';
import type { ClusterObject } from '../../model/objects/index.ts';
import type { RawObject } from '../../model/ports/cluster.ts';
import type { Settings } from '../../model/settings.ts';
import type { Finding } from '../../model/verdict.ts';
import {
  entitiesIn,
  isPlugin,
  issuesFrom,
  issuesOf,
  keptOutIn,
  Rehearsal,
  runToRest,
  type Issue,
  type KeptOutGroup,
} from '../../runtime/dry-run/index.ts';
import { createLogger } from '../../runtime/index.ts';
import { readObject, type Vault } from '../../streams/index.ts';
import { annotationOf } from './fields.ts';
import type { CheckedKong } from './kong.ts';

export interface Judged {
  readonly core: Core;
  readonly keptOut: readonly KeptOutGroup[];
  readonly issues: readonly Issue[];
  readonly isJudged: (key: ObjectKey) => boolean;
}

/** The core looks only at plugins that reach Kong. One that nothing names yet, or only a closed route, would wait. */
async function judgeEveryPlugin(
  objects: readonly RawObject[],
  settings: Settings,
  kong: CheckedKong,
  vault: Vault,
): Promise<Issue[]> {
  const isOurs = (raw: RawObject): boolean =>
    (annotationOf(raw, 'kubernetes.io/ingress.class') ?? settings.ingressClass) === settings.ingressClass;
  const read = objects
    .filter((raw) => raw.kind === 'Secret' || (isPlugin({ kind: raw.kind ?? '' }) && isOurs(raw)))
    .map((raw) => readObject(raw, vault));
  const rehearsal = new Rehearsal(settings);
  rehearsal.setProfile(kong.profile);
  const { findings, plan } = rehearsal.read(read, Date.now());
  const entities = plan ? entitiesIn(plan).filter(({ section }) => section === 'plugins') : [];
  const vetted = await kong.port.vet(kong.node, entities, new AbortController().signal);
  if (!vetted.ok) throw new Error(`Kong stopped answering: ${vetted.message}`);
  const plugins = new Set(read.filter(isPlugin).map(keyOf));
  return [
    ...findings.filter(({ key }) => plugins.has(key)).flatMap(issuesOf),
    ...issuesFrom(vetted.objections, entities),
  ];
}

/** Has the real core serve these objects to a node that only judges them. */
async function serve(
  objects: readonly RawObject[],
  settings: Settings,
  kong: CheckedKong,
  vault: Vault,
): Promise<Core> {
  const memory = new MemoryObjects({ identify: identityOf });
  for (const object of objects) memory.put(object.kind as Kind, object);
  const cluster = memory.port(() => undefined);
  const log = createLogger({ level: 'error', format: 'text' });
  return runToRest({ settings, cluster, kong: kong.port, vault, log }).finally(() => cluster.close());
}

export async function judge(
  objects: ReadonlyMap<ObjectKey, RawObject>,
  settings: Settings,
  kong: CheckedKong,
  vault: Vault,
): Promise<Judged> {
  const memory = new MemoryObjects({ identify: identityOf });
  const raws = [...objects].map(([key, object]) => memory.put(parseKey(key).kind, object));
  const core = await serve(raws, settings, kong, vault);
  const cores = [core];
  // A dedicated fleet finds no pods here, so each is run again with the one node as its own.
  for (const { settings: own } of core.fleets) {
    const { dedicated } = own;
    if (!dedicated) continue;
    const isForeign = (object?: ClusterObject): boolean => object !== undefined && !concerns(dedicated, object);
    const concerning = [...objects.keys()].flatMap((key, i) => (isForeign(core.object(key)) ? [] : (raws[i] ?? [])));
    cores.push(await serve(concerning, { ...own, fleet: settings.fleet }, kong, vault));
  }

  const findings = cores.flatMap(({ fleets: [fleet] }) =>
    [...objects.keys()].flatMap((key) => fleet?.compiler.finding(key) ?? []),
  );
  const keysWhere = (test: (finding: Finding) => unknown) => new Set(findings.filter(test).map(({ key }) => key));
  const [held, judged] = [keysWhere(({ hold }) => hold), keysWhere(({ hold, verdict }) => hold ?? verdict)];
  // Where a namespace has a fleet of its own, its plugins are for that one until a route elsewhere names them.
  const owners = core.fleets.flatMap((fleet) => fleet.settings.dedicated?.namespace ?? []);
  const trustedNamespaces = settings.trustedNamespaces && [...settings.trustedNamespaces, ...owners];
  const ofPlugins = await judgeEveryPlugin(raws, { ...settings, trustedNamespaces }, kong, vault);
  return {
    core,
    keptOut: keptOutIn(cores.flatMap(({ fleets }) => fleets.slice(0, 1))),
    issues: [...findings.flatMap(issuesOf), ...ofPlugins.filter(({ subject }) => !held.has(subject))],
    isJudged: (key) => judged.has(key),
  };
}
