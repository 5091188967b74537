// The history of the cluster's objects, in the terms of their manifests.
import { dequal } from 'dequal/lite';
import type { Brake } from '../machines/brake/index.ts';
import { isRoute, reachOf } from '../machines/brake/reach.ts';
import { selects } from '../model/brake.ts';
import type { Version } from '../model/history.ts';
import type { ObjectKey } from '../model/keys.ts';
import type { ClusterObject } from '../model/objects/index.ts';
import { sortedUnique } from '../model/order.ts';
import type { AnswerTo, EditSummary, ListedChange, QuestionOf } from '../model/questions.ts';
import { overlap } from '../model/overlap.ts';
import { isSealed } from '../model/sealed.ts';
import { isPlugin } from './keys.ts';

const FIELDS_LISTED = 6;
const LONGEST_VALUE = 60;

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
  const field = path.slice(1);
  // Header values may be private, and a number in a plugin's configuration is not sealed.
  const isShown = (value: unknown): boolean => typeof value !== 'object' && !/Modifier\.\w+\[\d+\]\.value$/.test(field);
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

/** Newest first. With a host: the routes for it, and what they refer to. */
export function listChanges({ history }: Brake, question: QuestionOf<'history'>): AnswerTo<'history'> {
  const { number = 0, at = 0 } = history.beginning ?? {};
  const { host, limit } = question;
  const versions = history.items.filter((item): item is Version => 'key' in item);
  const recent = versions.filter((version) => version.number > number && selects(question, version.key));

  const isOnHost = (objects: readonly ClusterObject[], others: () => ClusterObject[]): boolean =>
    reachOf(objects, others).some((prefix) => overlap(prefix, { host: host ?? '', path: '' }));
  const objects = host === undefined ? [] : versions.flatMap(({ object }) => object ?? []);
  const referrers = objects.filter((object) => (isRoute(object) ? isOnHost([object], () => []) : true));
  const keys = sortedUnique(recent.map(({ key }) => key)).filter(
    (key) =>
      host === undefined ||
      isOnHost(
        history.versionsOf(key).flatMap(({ object }) => object ?? []),
        () => referrers,
      ),
  );
  const wanted = new Set(keys);
  const found = recent.filter(({ key }) => wanted.has(key)).sort((a, b) => b.number - a.number);

  const changes = found.slice(0, limit).map((version): ListedChange => {
    const { key, object, servedAt, paused = false } = version;
    const inEffect = history.inEffect(key) === version;
    const next = history.versionsOf(key).find((later) => later.number > version.number && later.servedAt !== undefined);
    return {
      ...summariseEdit(key, history.asOf(key, version.number - 1)?.object, object),
      number: version.number,
      at: version.at,
      manager: object?.manager,
      servedAt,
      servedUntil: inEffect || servedAt === undefined ? undefined : next?.servedAt,
      inEffect,
      paused,
    };
  });
  return { changes, total: found.length, begins: { number, at } };
}
