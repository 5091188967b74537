import type { Collection, Derivations } from '../../model/derive/index.ts';
import { keyOf } from '../../model/keys.ts';
import type { ObjectKey } from '../../model/keys.ts';
import { compareAge, sortedUnique } from '../../model/order.ts';
import type { Fault } from '../../model/overlay.ts';
import type { Entity } from '../../model/plan.ts';
import { ANY_PROFILE } from '../../model/translation.ts';
import type { Lowered } from '../../model/translation.ts';
import type { Verdict } from '../../model/verdict.ts';
import { describeFaults, notProgrammed } from '../conditions.ts';
import { entityId, pluginEntities, tagsOf } from '../kong/index.ts';
import type { Account, ServedConsumer } from './accounts.ts';
import type { Credential } from './credentials.ts';
import type { PluginRange } from './range.ts';

function consumerEntity({ origin, handle, username, customId }: ServedConsumer): Entity {
  const names = { ...(username && { username }), ...(customId && { custom_id: customId }) };
  return { section: 'consumers', body: { id: handle.id, ...names, tags: tagsOf(origin) }, owner: handle.key };
}

function credentialEntity({ handle }: ServedConsumer, { origin, section, fields }: Credential): Entity {
  const id = entityId(section, `${handle.key}:${origin.name}`);
  return { section, body: { id, consumer: handle.id, ...fields, tags: tagsOf(origin) }, owner: keyOf(origin) };
}

export function consumerOutput(
  graph: Derivations,
  accounts: Collection<Account>,
  range: PluginRange,
): { fragments: Collection<Lowered>; verdicts: Collection<Verdict> } {
  const holders = graph.index('credential.holders', accounts, ({ served }) =>
    served
      ? served.credentials.flatMap(({ identity }) =>
          identity.shared ? [] : [[identity.token, served.origin] as const],
        )
      : [],
  );

  /** The oldest consumer wins a key, and within a consumer the Secret that it lists first. */
  function contest(consumer: ServedConsumer): { won: Credential[]; lost: Fault[] } {
    const won: Credential[] = [];
    const lost: Fault[] = [];
    const culprit = consumer.handle.key;
    for (const credential of consumer.credentials) {
      const { field, token, shared } = credential.identity;
      const repeated = won.some(({ identity }) => identity.token === token);
      const taken = !shared && holders.get(token)?.some((holder) => compareAge(holder, consumer.origin) < 0);
      if (!repeated && !taken) won.push(credential);
      else if (!shared) {
        const message = `the ${field} in Secret "${credential.origin.name}" is in use by another credential`;
        lost.push({ culprit, kind: 'conflict', field: 'credentials', message });
      }
    }
    return { won, lost };
  }

  const fragments = graph.each('consumer.fragment', accounts, ({ served }, key): Lowered | undefined => {
    if (!served) return undefined;
    const entities = [
      consumerEntity(served),
      ...contest(served).won.map((credential) => credentialEntity(served, credential)),
      ...served.plugins
        .filter(range.followsConsumer)
        .flatMap((plugin) => pluginEntities({ ...plugin, consumers: [served.handle] }, {})),
    ];
    return { [ANY_PROFILE]: { key, entities, uses: sortedUnique(entities.map(({ owner }) => owner)) } };
  });

  const verdicts = graph.each('consumer.verdict', accounts, (account, name): Verdict => {
    const key = name as ObjectKey;
    const faults = [...account.credentialFaults, ...(account.served ? contest(account.served).lost : [])];
    const partial = { reason: 'Invalid', message: `A credential is left out: ${describeFaults(faults, key)}` };
    const conditions = notProgrammed(account.problem ?? (faults.length > 0 ? partial : undefined));
    const warnings = [...faults, ...account.warnings];
    return { key, generation: account.generation, status: { shape: 'conditions', conditions }, warnings };
  });

  return { fragments, verdicts };
}
