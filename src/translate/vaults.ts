import type { Collection } from '../model/derive/index.ts';
import { keyOf } from '../model/keys.ts';
import type { KongVault } from '../model/objects/index.ts';
import { compareAge } from '../model/order.ts';
import type { Draft, Fault } from '../model/overlay.ts';
import type { Entity } from '../model/plan.ts';
import { ANY_PROFILE } from '../model/translation.ts';
import type { Lowered, TranslationInputs } from '../model/translation.ts';
import type { Verdict } from '../model/verdict.ts';
import { describeFaults, heldBack, notProgrammed } from './conditions.ts';
import { hasOurClass } from './ingress-class.ts';
import { entityId, tagsOf } from './kong/index.ts';
import { faultOf, originOf, tagFaults } from './origin.ts';
import type { Origin } from './routing-model.ts';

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
    faults.push(
      faultOf(vault, 'invalid', 'spec.prefix', 'must be two or more lower-case letters, digits and inner "-"'),
    );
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

export function vaults(inputs: TranslationInputs): { fragments: Collection<Lowered>; verdicts: Collection<Verdict> } {
  const { graph, store, overlay } = inputs;
  const decisions = overlay.onDemand('vault', { kinds: ['KongVault'], retention: 'allowed' }, draftVault);
  const ours = graph.each('vault.ours', store.all('KongVault'), (vault) =>
    hasOurClass(inputs, vault) && vault.controlPlane === 'kic' ? vault : undefined,
  );
  const served = graph.each('vault.served', ours, (_, key) => decisions.get(key).served);
  const byPrefix = graph.index('vault.by-prefix', served, ({ prefix, origin }) => [[prefix, origin]]);
  const isOutranked = ({ prefix, origin }: VaultDraft): boolean =>
    byPrefix.get(prefix)?.some((other) => compareAge(other, origin) < 0) ?? false;

  return {
    fragments: graph.each('vault.fragment', served, (vault, key): Lowered | undefined => {
      const { entity } = vault;
      return isOutranked(vault) ? undefined : { [ANY_PROFILE]: { key, entities: [entity], uses: [entity.owner] } };
    }),
    verdicts: graph.each('vault.verdict', ours, (vault): Verdict => {
      const key = keyOf(vault);
      const decision = decisions.get(key);
      const lost = decision.served && isOutranked(decision.served);
      const warnings: Fault[] = lost ? [faultOf(vault, 'conflict', 'spec.prefix', 'an older KongVault has it')] : [];
      const problem =
        heldBack(key, decision, 'It cannot be used') ??
        (lost ? { reason: 'Conflicted', message: describeFaults(warnings, key) } : undefined);
      const status = { shape: 'conditions', conditions: notProgrammed(problem) } as const;
      return { key, generation: vault.generation, status, warnings };
    }),
  };
}
