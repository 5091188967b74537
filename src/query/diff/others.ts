// The changes that are not to a route: certificates, consumers, and what plugins and backends rely on.
import { dequal } from 'dequal/lite';
import { groupBy } from '../../model/group.ts';
import { describeKey } from '../../model/keys.ts';
import { sortedUnique } from '../../model/order.ts';
import { CREDENTIAL_SECTIONS, type Entity } from '../../model/plan.ts';
import { isSealed } from '../../model/sealed.ts';
import { pluginChanges } from './plugins.ts';
import { nameFor } from './samples.ts';
import type { Change, Line, Side } from './types.ts';

type Unplaced = Omit<Line, 'fleet'>;

/** What stays the same when an object is renamed. */
function contentOf({ section, body: { id: _id, tags: _tags, consumer: _consumer, ...fields } }: Entity): string {
  return JSON.stringify([section, fields]);
}

function certificateLines(before: Side, after: Side): Unplaced[] {
  const names = new Set(
    [before, after].flatMap(({ configuration }) => configuration.all('snis').map(({ body }) => body['name'] as string)),
  );
  const nameOf = (certificate?: Entity): string =>
    certificate ? `that of ${describeKey(certificate.owner)}` : "Kong's default";
  return sortedUnique(names).flatMap((pattern) => {
    const name = nameFor(pattern, names);
    const [was, is] = [before, after].map(({ configuration }) => configuration.certificateFor(name));
    if (dequal(was?.body['cert'], is?.body['cert'])) return [];
    const detail = was?.owner === is?.owner ? `${nameOf(is)} is replaced` : `${nameOf(was)} becomes ${nameOf(is)}`;
    return [
      {
        requests: `https://${pattern}`,
        changes: [{ text: 'gets another certificate', detail }],
        example: { url: `https://${name}/` },
      },
    ];
  });
}

interface Caller {
  readonly consumer: Entity;
  readonly credentials: readonly string[];
  readonly groups: readonly string[];
  readonly plugins: readonly Entity[];
}

/** One whose object the `other` side lacks goes by the names that backends are told, so that a rename changes nothing. */
function callersOf({ configuration }: Side, other: Side): Map<string, Caller> {
  const byConsumer = (all: readonly Entity[]): Map<unknown, Entity[]> => groupBy(all, ({ body }) => body['consumer']);
  const credentials = byConsumer(CREDENTIAL_SECTIONS.flatMap((section) => configuration.all(section)));
  const groups = byConsumer(
    configuration.all('acls').filter(({ body: { group } }) => isSealed(group) && !group.prefix),
  );
  const plugins = byConsumer(configuration.consumerPlugins);
  const owners = new Set(other.configuration.all('consumers').map(({ owner }) => owner));
  return new Map(
    configuration.all('consumers').map((consumer) => {
      const contents = (all: Map<unknown, Entity[]>): string[] =>
        sortedUnique((all.get(consumer.body.id) ?? []).map(contentOf));
      return [
        owners.has(consumer.owner) ? consumer.owner : contentOf(consumer),
        {
          consumer,
          credentials: contents(credentials),
          groups: contents(groups),
          plugins: plugins.get(consumer.body.id) ?? [],
        },
      ];
    }),
  );
}

function callerChanges(before: Caller | undefined, after: Caller | undefined): Change[] {
  if (!before?.credentials.length) return after?.credentials.length ? [{ text: 'can now authenticate' }] : [];
  if (!after?.credentials.length) return [{ text: 'can no longer authenticate' }];
  const forAll = (plugins: readonly Entity[]): Entity[] =>
    plugins.map((one) => ({ ...one, body: { ...one.body, consumer: undefined }, fieldOwners: undefined }));
  return [
    ...(before.credentials.some((one) => !after.credentials.includes(one)) ? [{ text: 'loses a credential' }] : []),
    ...(after.credentials.some((one) => !before.credentials.includes(one)) ? [{ text: 'gains a credential' }] : []),
    ...(contentOf(before.consumer) === contentOf(after.consumer) ? [] : [{ text: 'has another name for backends' }]),
    ...(dequal(before.groups, after.groups) ? [] : [{ text: 'is in other ACL groups' }]),
    ...pluginChanges(forAll(before.plugins), forAll(after.plugins), () => true),
  ];
}

function consumerLines(before: Side, after: Side): Unplaced[] {
  const [had, has] = [callersOf(before, after), callersOf(after, before)];
  return [...new Map([...had, ...has])].flatMap(([name, { consumer }]) => {
    const changes = callerChanges(had.get(name), has.get(name));
    return changes.length > 0 ? [{ requests: describeKey(consumer.owner), changes }] : [];
  });
}

/** Any number of routes may rely on these, by an id or in a sealed text. */
function sharedLines(before: Side, after: Side): Unplaced[] {
  const clientIds = new Set(after.configuration.all('services').map(({ body }) => body['client_certificate']));
  return (['vaults', 'ca_certificates', 'certificates'] as const).flatMap((section) =>
    before.configuration.all(section).flatMap((entity) => {
      const now = after.configuration.find(section, entity.body.id);
      const isSame = now ? contentOf(now) === contentOf(entity) : section !== 'vaults';
      if (isSame || (section === 'certificates' && !clientIds.has(entity.body.id))) return [];
      return [
        {
          requests: describeKey(entity.owner),
          changes: [{ text: `${now ? 'changes' : 'is gone'}, for every request that relies on it` }],
        },
      ];
    }),
  );
}

export function otherLines(before: Side, after: Side): Unplaced[] {
  return [...certificateLines(before, after), ...consumerLines(before, after), ...sharedLines(before, after)];
}
