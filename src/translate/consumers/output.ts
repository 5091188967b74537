import type { Collection, Derivations } from '../../model/derive/index.ts';
import { keyOf } from '../../model/keys.ts';
import type { ObjectKey } from '../../model/keys.ts';
import { compareAge, sortedUnique } from '../../model/order.ts';
import type { Fault } from '../../model/overlay.ts';
import { groupPrefix, ownGroup } from '../../model/own-groups.ts';
import type { Entity } from '../../model/plan.ts';
import type { SealedJson } from '../../model/sealed.ts';
import { ANY_PROFILE } from '../../model/translation.ts';
import type { Lowered } from '../../model/translation.ts';
import type { Verdict } from '../../model/verdict.ts';
import { describeFaults, notProgrammed } from '../conditions.ts';
import { entityId, pluginEntities, tagsOf } from '../kong/index.ts';
import { PLATFORM } from '../tenants/trust.ts';
import type { Account, ServedConsumer } from './accounts.ts';
import type { Credential } from './credentials.ts';
import { isPutOnRoutes } from './pairs.ts';

function consumerEntity({ origin, handle, username, customId }: ServedConsumer): Entity {
  const names = { ...(username && { username }), ...(customId && { custom_id: customId }) };
  return { section: 'consumers', body: { id: handle.id, ...names, tags: tagsOf(origin) }, owner: handle.key };
}

function credentialEntity({ handle, tenant }: ServedConsumer, { origin, section, fields }: Credential): Entity {
  const id = entityId(section, `${handle.key}:${origin.name}`);
  const body = { id, consumer: handle.id, ...fields, tags: tagsOf(origin) };
  return { section, body, owner: keyOf(origin), ...(tenant !== PLATFORM && { tenant }) };
}

/** The groups by which routes tell whose it is. */
function ownGroupEntities(
  { handle, tenant }: ServedConsumer,
  credentials: readonly Credential[],
  isGroupGiven: (group: string) => boolean,
): Entity[] {
  const [whole, prefix] = [ownGroup(tenant), groupPrefix(tenant)];
  const groups: (readonly [string, SealedJson])[] = [
    ...(isGroupGiven(whole) ? [[whole, whole] as const] : []),
    ...credentials.flatMap(({ origin, fields: { group } }) =>
      group && isGroupGiven(prefix) ? [[prefix + origin.name, { ...group, prefix }] as const] : [],
    ),
  ];
  return groups.map(([name, group]) => ({
    section: 'acls',
    body: { id: entityId('acls', `${handle.key}:${name}`), consumer: handle.id, group },
    owner: handle.key,
  }));
}

export function consumerOutput(
  graph: Derivations,
  accounts: Collection<Account>,
  isGroupGiven: (group: string) => boolean,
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
    const { won } = contest(served);
    const entities = [
      consumerEntity(served),
      ...won.map((credential) => credentialEntity(served, credential)),
      ...ownGroupEntities(served, won, isGroupGiven),
      ...served.following
        .filter((plugin) => !isPutOnRoutes(served.tenant, plugin))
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
