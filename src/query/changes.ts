// The history of the cluster's objects, in the terms of their manifests.
import { dequal } from 'dequal/lite';
import type { History } from '../machines/brake/history.ts';
import type { Brake } from '../machines/brake/index.ts';
import { bearsOnAll, isRoute, meet, namesIn, reachOfRoute } from '../machines/brake/reach.ts';
import { selects } from '../model/brake.ts';
import { groupBy } from '../model/group.ts';
import type { Version } from '../model/history.ts';
import { keyOf } from '../model/keys.ts';
import type { ObjectKey } from '../model/keys.ts';
import type { ClusterObject } from '../model/objects/index.ts';
import type { AnswerTo, EditSummary, ListedChange, QuestionOf } from '../model/questions.ts';
import { isSealed } from '../model/sealed.ts';
import { FIELD_MANAGER } from '../model/settings.ts';
import { isPlugin } from './keys.ts';

const FIELDS_LISTED = 6;
const [LONGEST_FIELD, LONGEST_VALUE] = [100, 60];

const isNested = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !isSealed(value);

/** The fields that Lockstep reads, about where a manifest has them. */
function fieldsOf(object: ClusterObject): object {
  const { kind, labels, annotations } = object;
  const skipped =
    /^(kind|apiVersion|namespace|name|uid|generation|createdAt|version|labels|annotations|manager|defect|unread)$/;
  const own = Object.fromEntries(Object.entries(object).filter(([field]) => !skipped.test(field)));
  const metadata = { labels, annotations };
  if (kind === 'Secret' || kind === 'ConfigMap') return { metadata, data: { $sealed: object.version } };
  return isPlugin(object) || kind === 'KongConsumer' ? { metadata, ...own } : { metadata, spec: own };
}

function* differences(before: unknown, after: unknown, path: string): Generator<string> {
  if (dequal(before, after)) return;
  if (isNested(before) && isNested(after)) {
    for (const name of new Set([...Object.keys(before), ...Object.keys(after)]))
      yield* differences(before[name], after[name], /^[a-z]\w*$/i.test(name) ? `${path}.${name}` : `${path}[${name}]`);
    return;
  }
  const field = path.slice(1, LONGEST_FIELD);
  // The value of a header or a query parameter may be a token.
  const isShown = (value: unknown): boolean => typeof value !== 'object' && !/header|queryParam/i.test(path);
  const shown = (value: unknown): string =>
    JSON.stringify(value)
      .replace(/^"(.+)"$/, '$1')
      .slice(0, LONGEST_VALUE);
  if (before === undefined) yield `${field}: added${isShown(after) ? ` ${shown(after)}` : ''}`;
  else if (after === undefined) yield `${field}: removed`;
  else yield isShown(before) && isShown(after) ? `${field}: ${shown(before)} -> ${shown(after)}` : `${field}: changed`;
}

export function summariseEdit(
  key: ObjectKey,
  before: ClusterObject | undefined,
  after: ClusterObject | undefined,
): EditSummary {
  if (!before || !after) return { key, what: after ? 'created' : 'deleted', fields: [] };
  const all = [...differences(fieldsOf(before), fieldsOf(after), '')];
  const more = all.length > FIELDS_LISTED ? [`and ${all.length - FIELDS_LISTED} more`] : [];
  return { key, what: 'edited', fields: [...all.slice(0, FIELDS_LISTED), ...more] };
}

/** The routes for a host, what they refer to, and what bears on every route. */
function keysOnHost(host: string, versions: readonly Version[]): Set<ObjectKey> {
  const objects = versions.flatMap(({ object }) => object ?? []);
  const byName = groupBy(
    objects.filter((object) => !isRoute(object)),
    ({ name }) => name,
  );
  const isForHost = (object: ClusterObject): boolean =>
    isRoute(object) && meet(reachOfRoute(object), [{ host, path: '' }]);
  const found = new Set(objects.filter((object) => isForHost(object) || bearsOnAll(object)));
  // A Set's iterator also visits what is added meanwhile.
  for (const object of found) {
    const named = namesIn(object).flatMap((name) => byName.get(name) ?? []);
    for (const other of named)
      if (!other.namespace || !object.namespace || other.namespace === object.namespace || other.kind === 'Service')
        found.add(other);
  }
  return new Set([...found].map(keyOf));
}

function listed(history: History, version: Version): ListedChange {
  const { key, number, at, object, origin, servedAt } = version;
  const versions = history.versionsOf(key);
  const before =
    origin === 'order'
      ? history.asOf(key, number - 1)
      : versions.findLast((one) => one.number < number && one.origin !== 'order');
  const next = versions.find((later) => later.number > number && later.servedAt !== undefined);
  return {
    ...summariseEdit(key, before?.object, object),
    number,
    at,
    origin,
    manager: origin === 'order' ? undefined : object?.manager,
    servedAt,
    servedUntil: servedAt === undefined ? undefined : next?.servedAt,
    inEffect: history.inEffect(key) === version,
  };
}

/** A provisioned Service only follows its Gateway, whose edit is the one to undo. */
function isOwn(history: History, { key, object }: Version): boolean {
  return (object ?? history.versionsOf(key).findLast((one) => one.object)?.object)?.manager === FIELD_MANAGER;
}

/** Newest first. */
export function listChanges({ history }: Brake, question: QuestionOf<'history'>): AnswerTo<'history'> {
  const { number = 0, at = 0 } = history.beginning ?? {};
  const versions = history.items.filter((item): item is Version => 'key' in item);
  const onHost = question.host === undefined ? undefined : keysOnHost(question.host, versions);
  const found = versions
    .filter(
      (version) => version.number > number && selects(question, version.key) && (onHost?.has(version.key) ?? true),
    )
    .filter((version) => !isOwn(history, version))
    .sort((a, b) => b.number - a.number);
  const changes = found.slice(0, question.limit).map((version) => listed(history, version));
  return { changes, total: found.length, begins: { number, at } };
}
