import type { Collection } from '../model/derive/index.ts';
import { keyOf } from '../model/keys.ts';
import type { KongVault } from '../model/objects/index.ts';
import type { Draft, Fault } from '../model/overlay.ts';
import type { Entity } from '../model/plan.ts';
import type { Lowered, TranslationInputs } from '../model/translation.ts';
import type { Verdict } from '../model/verdict.ts';
import { heldBack, problemOf, programmedVerdict } from './conditions.ts';
import { faultOf, invalidField } from './faults.ts';
import { forAnyProfile } from './fragments.ts';
import { hasOurClass } from './ingress-class.ts';
import { entityId, tagsOf } from './kong/index.ts';
import { oldestWins } from './oldest.ts';
import { originOf, tagFaults } from './origin.ts';
import type { Origin } from '../model/routing-model.ts';

interface VaultDraft extends Draft {
  readonly origin: Origin;
  readonly prefix: string;
  readonly entity: Entity;
}

const PREFIX = /^[a-z][a-z\d-]*[a-z\d]$/;

function draftVault(vault: KongVault): VaultDraft {
  const { backend, prefix, description, config = {} } = vault;
  const origin = originOf(vault);
  const faults = tagFaults(vault);
  if (!PREFIX.test(prefix)) {
    faults.push(invalidField(vault, 'spec.prefix', 'must be two or more lower-case letters, digits and inner "-"'));
  }
  const tags = tagsOf({ ...origin, tags: [...origin.tags, ...vault.tags] });
  const body = {
    id: entityId('vaults', prefix),
    name: backend,
    prefix,
    ...(description && { description }),
    config,
    tags,
  };
  return { faults, origin, prefix, entity: { section: 'vaults', body, owner: keyOf(vault) } };
}

export function kongVaults(inputs: TranslationInputs): {
  fragments: Collection<Lowered>;
  verdicts: Collection<Verdict>;
} {
  const { graph, store, overlay } = inputs;
  const decisions = overlay.onDemand('vault', { kinds: ['KongVault'], retention: 'allowed' }, draftVault);
  const ours = graph.each('vault.ours', store.all('KongVault'), (vault) =>
    hasOurClass(inputs, vault) && vault.controlPlane === 'kic' ? vault : undefined,
  );
  const served = graph.each('vault.served', ours, (_, key) => decisions.get(key).served);
  const prefixes = oldestWins(graph, 'vault.by-prefix', served, ({ prefix, origin }) => [[prefix, origin]]);

  return {
    fragments: graph.each('vault.fragment', served, ({ prefix, origin, entity }, key) =>
      prefixes.isTaken(prefix, origin) ? undefined : forAnyProfile(key, [entity]),
    ),
    verdicts: graph.each('vault.verdict', ours, (vault): Verdict => {
      const key = keyOf(vault);
      const decision = decisions.get(key);
      const lost = decision.served && prefixes.isTaken(decision.served.prefix, decision.served.origin);
      const warnings: Fault[] = lost
        ? [faultOf(vault, 'conflict', 'spec.prefix', 'an older KongVault has the same prefix')]
        : [];
      const problem = heldBack(key, decision, 'It cannot be used') ?? problemOf('Conflicted', warnings, key);
      return programmedVerdict(key, vault.generation, problem, warnings);
    }),
  };
}
