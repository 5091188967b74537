import { identityOf } from '../../adapters/files/manifest.ts';
import type { Core } from '../../machines/core.ts';
import { keyOf, parseKey, type ObjectKey } from '../../model/keys.ts';
import { MemoryObjects } from '../../model/memory-objects.ts';
import type { RawObject } from '../../model/ports/cluster.ts';
import type { Settings } from '../../model/settings.ts';
import type { Finding } from '../../model/verdict.ts';
import {
  entitiesIn,
  isPlugin,
  issuesFrom,
  issuesOf,
  Rehearsal,
  runToRest,
  type Issue,
} from '../../runtime/dry-run/index.ts';
import { createLogger } from '../../runtime/index.ts';
import { readObject, type Vault } from '../../streams/index.ts';
import { annotationOf } from './fields.ts';
import type { CheckedKong } from './kong.ts';

export interface Judged {
  readonly core: Core;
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
export async function judge(
  objects: ReadonlyMap<ObjectKey, RawObject>,
  settings: Settings,
  kong: CheckedKong,
  vault: Vault,
): Promise<Judged> {
  const memory = new MemoryObjects({ identify: identityOf });
  const stored = [...objects].map(([key, object]) => memory.put(parseKey(key).kind, object));
  const cluster = memory.port(() => undefined);
  const log = createLogger({ level: 'error', format: 'text' });
  const core = await runToRest({ settings, cluster, kong: kong.port, vault, log }).finally(() => cluster.close());

  const findings = new Map<ObjectKey, Finding | undefined>(
    [...objects.keys()].map((key) => [key, core.fleets[0]?.bench.compiler.finding(key)]),
  );
  const issues = [...findings.values()].flatMap((finding) => (finding ? issuesOf(finding) : []));
  const ofPlugins = await judgeEveryPlugin(stored, settings, kong, vault);
  return {
    core,
    issues: [...issues, ...ofPlugins.filter(({ subject }) => !findings.get(subject)?.hold)],
    isJudged: (key) => (findings.get(key)?.verdict ?? findings.get(key)?.hold) !== undefined,
  };
}
