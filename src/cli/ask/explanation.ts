import { describeKey } from '../../model/keys.ts';
import type { Explanation } from '../../query/index.ts';
import { section, timeOf } from '../terminal.ts';
import { pluginTable } from './trace.ts';

export function explanationLines(explanation: Explanation): string[] {
  const { verdict, standby, chain, fixes, conditions, entities, dependsOn } = explanation;
  // During an upgrade, the leader may be of a version that gives neither.
  const { failures = [], plugins = [] } = explanation as Partial<Explanation>;
  const indent = ' '.repeat(chain.some(({ at }) => at !== undefined) ? timeOf(0).length + 2 : 0);
  return [
    verdict,
    ...(standby ? [standby.text] : []),
    ...section('Why requests fail', failures.length > 1 ? failures : []),
    ...section(
      'What happened',
      chain.map(({ at, text }) => `${at === undefined ? indent : `${timeOf(at)}  `}${text}`),
    ),
    ...section('What to fix', fixes),
    ...section('Plugins that run, in order', pluginTable(plugins)),
    ...section(
      'Conditions',
      conditions.map(
        ({ scope, type, status, reason }) => `${type}=${status} (${reason})${scope ? ` for ${scope}` : ''}`,
      ),
    ),
    ...section(
      'Depends on',
      dependsOn.map(({ key, via, state }) => {
        return `${describeKey(key)}${via ? `, through ${describeKey(via)}` : ''}${state === 'present' ? '' : ` (${state})`}`;
      }),
    ),
    ...section(
      'Kong entities',
      entities.map(({ section: kind, name, id }) => `${kind} ${name ?? id}`),
    ),
  ];
}
