import type { Profile } from '../../../src/model/plan.ts';
import { checkEntity, type Attributes } from '../../../src/sandbox/gateway/config/entity.ts';
import type { Problem } from '../../../src/sandbox/gateway/config/fields.ts';
import { loadConfig, type Fault, type Verdict } from '../../../src/sandbox/gateway/config/load.ts';
import { withDefaults } from '../../../src/sandbox/gateway/options.ts';
import { flawTag, ROUTE_KINDS, type Flaw } from '../manifests.ts';

const REFUSED_ROUTE: Problem = { path: ['paths'], message: 'is not to my liking' };

/** The stand-in gateway's verdict, and on top of it the flaws that only a tag stands for. */
export function judgeConfig(text: string, routerFlavor: Profile['flavor']): Verdict {
  const document = JSON.parse(text) as Record<string, Attributes[] | undefined>;
  const verdict = loadConfig(document, withDefaults({ routerFlavor }));
  if (verdict.kind !== 'valid') return verdict;
  const closers = verdict.config.plugins.filter(({ name }) => name === 'request-termination');
  /** A flawed route passes once it is closed, and the plugin that closes it is not at fault. */
  const shows = (flaw: Flaw, { id, tags }: Attributes, table: 'routes' | 'plugins'): boolean => {
    if (!Array.isArray(tags) || !tags.includes(flawTag(flaw))) return false;
    return table === 'plugins'
      ? !ROUTE_KINDS.some((kind) => tags.includes(`k8s-kind:${kind}`))
      : closers.every(({ route }) => route?.id !== id);
  };
  const faults = (document['routes'] ?? []).flatMap((input, index): Fault[] =>
    shows('named', input, 'routes') ? [{ table: 'routes', index, input, problems: [REFUSED_ROUTE] }] : [],
  );
  if (faults.length > 0) return { kind: 'invalid', faults };
  const tables = ['routes', 'plugins'] as const;
  const cursed = tables.some((table) => document[table]?.some((input) => shows('unnamed', input, table)));
  return cursed ? { kind: 'invalid', faults: [] } : verdict;
}

export function judgeEntity(
  table: 'routes' | 'plugins',
  input: Attributes,
  routerFlavor: Profile['flavor'],
): Problem[] {
  return checkEntity(table, input, withDefaults({ routerFlavor })).problems;
}
