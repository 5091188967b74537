import type { Collection } from '../model/derive/index.ts';
import { keyOf } from '../model/keys.ts';
import { compareText } from '../model/order.ts';
import type { Entity } from '../model/plan.ts';
import type { Lowered, TranslationInputs } from '../model/translation.ts';
import type { Verdict } from '../model/verdict.ts';
import { faultOf } from './faults.ts';
import { forEachProfile } from './fragments.ts';
import { entityId } from './kong/index.ts';

/** As with KIC, the newest KongLicense that is enabled is served, to the nodes that run Kong Enterprise. */
export function kongLicenses({ graph, store, overlay, fleet }: TranslationInputs): {
  fragments: Collection<Lowered>;
  verdicts: Collection<Verdict>;
} {
  const decisions = overlay.onDemand('license', { kinds: ['KongLicense'], retention: 'allowed' }, (license) => {
    const body = { id: entityId('licenses', license.name), payload: license.payload };
    return { faults: [], entity: { section: 'licenses', body, owner: keyOf(license) } satisfies Entity };
  });
  const enabled = graph.each('license.enabled', store.all('KongLicense'), (one) => (one.enabled ? one : undefined));
  // One that Kong refuses leaves the place to the one before it.
  const served = graph.each('license.served', enabled, (one, key) => decisions.get(key).served && one);
  const usable = graph.index('license.usable', served, (one) => [['', one]]);
  const newest = graph.each('license.newest', usable, (all) =>
    all
      .toSorted((a, b) => compareText(b.createdAt, a.createdAt) || compareText(a.name, b.name))
      .map(keyOf)
      .at(0),
  );

  return {
    fragments: graph.each('license.fragment', enabled, (license) => {
      const key = keyOf(license);
      const entity = newest.get('') === key && decisions.get(key).served?.entity;
      if (!entity) return undefined;
      return forEachProfile(fleet('profiles'), ({ enterprise }) => ({
        key,
        entities: enterprise ? [entity] : [],
        uses: enterprise ? [key] : [],
      }));
    }),
    verdicts: graph.each('license.verdict', enabled, (license): Verdict => {
      const key = keyOf(license);
      const isReplaced = decisions.get(key).served && newest.get('') !== key;
      const warnings = isReplaced ? [faultOf(key, 'conflict', 'enabled', 'a newer KongLicense is served instead')] : [];
      return { key, generation: license.generation, warnings };
    }),
  };
}
