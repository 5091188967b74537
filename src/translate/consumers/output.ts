import type { Collection, Derivations } from '../../model/derive/index.ts';
import { keyOf } from '../../model/keys.ts';
import type { ObjectKey } from '../../model/keys.ts';
import type { Fault } from '../../model/overlay.ts';
import { groupPrefix, ownGroup } from '../../model/own-groups.ts';
import type { Entity } from '../../model/plan.ts';
import type { SealedJson } from '../../model/sealed.ts';
import type { Lowered } from '../../model/translation.ts';
import type { Verdict } from '../../model/verdict.ts';
import { describeFaults, programmedVerdict } from '../conditions.ts';
import { faultOf } from '../faults.ts';
import { forAnyProfile } from '../fragments.ts';
import { entityId, pluginEntities, tagsOf } from '../kong/index.ts';
import { oldestWins } from '../oldest.ts';
import { PLATFORM } from '../tenants/trust.ts';
import type { Credential } from './credentials.ts';
import type { ConsumerState, ServedConsumer } from './decisions.ts';
import { isPutOnRoutes } from './route-plugins.ts';

function consumerEntity({ origin, handle, username, customId }: ServedConsumer): Entity {
  const names = { ...(username && { username }), ...(customId && { custom_id: customId }) };
  return { section: 'consumers', body: { id: handle.id, ...names, tags: tagsOf(origin) }, owner: handle.key };
}

function credentialEntity({ handle, tenant }: ServedConsumer, { origin, section, fields }: Credential): Entity {
  const id = entityId(section, `${handle.key}:${origin.name}`);
  const body = { id, consumer: handle.id, ...fields, tags: tagsOf(origin) };
  return { section, body, owner: keyOf(origin), ...(tenant !== PLATFORM && { tenant }) };
}

/** The ACL groups that tell routes which tenant the consumer belongs to. */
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
  states: Collection<ConsumerState>,
  isGroupGiven: (group: string) => boolean,
): { fragments: Collection<Lowered>; verdicts: Collection<Verdict> } {
  const identities = oldestWins(graph, 'credential.identities', states, ({ served }) =>
    (served?.credentials ?? []).flatMap(({ identity }) =>
      served && !identity.shared ? [[identity.token, served.origin] as const] : [],
    ),
  );

  /** The oldest consumer wins a key, and within a consumer the Secret that it lists first. */
  function splitCredentials(consumer: ServedConsumer): { won: Credential[]; lost: Fault[] } {
    const won: Credential[] = [];
    const lost: Fault[] = [];
    for (const credential of consumer.credentials) {
      const { field, token, shared } = credential.identity;
      const repeated = won.some(({ identity }) => identity.token === token);
      const taken = !shared && identities.isTaken(token, consumer.origin);
      if (!repeated && !taken) won.push(credential);
      else if (!shared) {
        const message = `the ${field} in Secret "${credential.origin.name}" is in use by another credential`;
        lost.push(faultOf(consumer.origin, 'conflict', 'credentials', message));
      }
    }
    return { won, lost };
  }

  const fragments = graph.each('consumer.fragment', states, ({ served }, key): Lowered | undefined => {
    if (!served) return undefined;
    const { won } = splitCredentials(served);
    const entities = [
      consumerEntity(served),
      ...won.map((credential) => credentialEntity(served, credential)),
      ...ownGroupEntities(served, won, isGroupGiven),
      ...served.unscopedPlugins
        .filter((plugin) => !isPutOnRoutes(served.tenant, plugin))
        .flatMap((plugin) => pluginEntities({ ...plugin, consumers: [served.handle] }, {})),
    ];
    return forAnyProfile(key, entities);
  });

  const verdicts = graph.each('consumer.verdict', states, (state, name): Verdict => {
    const key = name as ObjectKey;
    const faults = [...state.credentialFaults, ...(state.served ? splitCredentials(state.served).lost : [])];
    const partial = { reason: 'Invalid', message: `A credential is left out: ${describeFaults(faults, key)}` };
    const problem = state.problem ?? (faults.length > 0 ? partial : undefined);
    return programmedVerdict(key, state.generation, problem, [...faults, ...state.warnings]);
  });

  return { fragments, verdicts };
}
