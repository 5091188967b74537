// What an order would change, worked out before it is given.
import { lostGuards } from '../fallback/lost-guards.ts';
import { Excerpt } from '../machines/brake/excerpt.ts';
import type { History } from '../machines/brake/history.ts';
import type { Brake } from '../machines/brake/index.ts';
import {
  bearsOnAll,
  isRoute,
  meet,
  pluginsNamedBy,
  reachOf,
  secretsNamedBy,
  servicesNamedBy,
} from '../machines/brake/reach.ts';
import { editedSince, servedObjects, versionsUnder } from '../machines/brake/versions.ts';
import type { Fleet } from '../machines/fleet.ts';
import type { Versions } from '../machines/preview.ts';
import { selects, withOrder } from '../model/brake.ts';
import { sameVersion } from '../model/history.ts';
import { describeKey, keyOf, objectKey } from '../model/keys.ts';
import type { ObjectKey } from '../model/keys.ts';
import type { LostGuard, OrderPreview, QuestionOf, When } from '../model/questions.ts';
import { summariseEdit } from './changes.ts';
import { isPlugin } from './keys.ts';
import { describeFault } from './wording.ts';

/** An answer has to fit in a ConfigMap. */
const MOST_LISTED = 200;

/** Work that gives its caller a turn now and then. */
export type Sliced<T> = Generator<void, T>;

type Effects = Pick<OrderPreview, 'lostGuards' | 'problems'>;

/** Throws for a point that the history does not have. */
function pointAt(history: History, when: When, now: number): NonNullable<OrderPreview['to']> {
  const { beginning, last } = history;
  if (!beginning) throw new Error('there is no history yet');
  const at = 'ageMs' in when ? now - when.ageMs : 'at' in when ? when.at : undefined;
  const limit = 'number' in when ? when.number : Infinity;
  if (at !== undefined && at > now) throw new Error('that time is yet to come');
  if ('number' in when && limit > last.number)
    throw new Error(`there is no change ${limit}: the last is ${last.number}`);
  if (limit < beginning.number || (at ?? Infinity) < beginning.at) {
    const begins = `${new Date(beginning.at).toISOString()}, which is change ${beginning.number}`;
    throw new Error(`that is beyond the history: it begins at ${begins}`);
  }
  const reached = history.items.filter((item) => item.number <= limit && item.at <= (at ?? Infinity));
  const newest = reached.reduce((a, b) => (b.number > a.number ? b : a), beginning);
  return { number: newest.number, at: at ?? newest.at };
}

/** The versions that fallback serves in place of broken ones. A preview retains nothing by itself. */
function retainedIn({ reporter, state }: Fleet): Versions {
  const snapshots = reporter
    .holds()
    .flatMap((hold) => (hold.state === 'retained' && state.inEffect(hold.key)?.snapshot) || []);
  return new Map(
    snapshots.flatMap(({ object, secrets }) => [object, ...secrets]).map((object) => [keyOf(object), object]),
  );
}

/** A broken global guard is in no plan, and yet may be on the nodes. */
function lostGlobalGuards({ compiler, store }: Fleet, versions: Versions): LostGuard[] {
  return [...versions].flatMap(([key, object]) => {
    const [now, { guard, broken } = { guard: false, broken: false }] = [
      store.get(key),
      compiler.translation.globals.get(key),
    ];
    return guard && broken && now && 'plugin' in now && !(object && bearsOnAll(object))
      ? { request: '*/', guards: [now.plugin] }
      : [];
  });
}

function* effectsOn(brake: Brake, fleet: Fleet, versions: Versions, now: number): Sliced<Effects> {
  const retained = retainedIn(fleet);
  const served = servedObjects(brake, retained);
  const changed = [...versions].flatMap(([key, object]) =>
    [retained.get(key) ?? fleet.store.get(key) ?? [], object ?? []].flat(),
  );
  const reach = reachOf(changed, () => [...served, ...changed]);
  const plugins = [...changed, ...served.filter((one) => secretsNamedBy(one).some((key) => versions.has(key)))].filter(
    isPlugin,
  );
  const excerpt = new Excerpt(
    fleet,
    (other) => meet(other, reach),
    plugins.map(({ name }) => name),
  );
  const { preview } = excerpt;
  for (const slice of excerpt.slicesOf(served)) yield preview.update(slice, now);
  const before = preview.plan;
  const wasHeld = new Set(preview.held());
  yield preview.update(excerpt.select([...versions].filter(([, object]) => !object)), now);
  for (const slice of excerpt.slicesOf([...versions.values()].flatMap((object) => object ?? [])))
    yield preview.update(slice, now);

  const asksFor = (key: ObjectKey): string[] => {
    const route = fleet.store.get(key);
    if (!route || !isRoute(route)) return [];
    const services = servicesNamedBy(route).flatMap(
      (name) => fleet.store.get(objectKey('Service', route.namespace, name)) ?? [],
    );
    return [route, ...services].flatMap(pluginsNamedBy);
  };
  const faultsOf = (key: ObjectKey) => preview.finding(key).hold?.faults ?? [];
  const mayOpen = (key: ObjectKey): boolean => faultsOf(key).some(({ kind }) => kind === 'unread');
  const broken = preview.held().filter((key) => !mayOpen(key) && (versions.has(key) || !wasHeld.has(key)));
  return {
    lostGuards: [
      ...lostGlobalGuards(fleet, versions),
      ...(before && preview.plan ? lostGuards(before, preview.plan, { asksFor, mayOpen }) : []),
    ],
    problems: broken.flatMap((key) =>
      faultsOf(key)
        .slice(0, 1)
        .map((fault) => `${describeKey(key)}: ${describeFault(fault, key)}`),
    ),
  };
}

/** Throws one line for an order that cannot be followed. */
export function* previewOrder(
  brake: Brake,
  { order: given, when }: QuestionOf<'preview'>,
  now: number,
): Sliced<OrderPreview> {
  const { edits, history, fleets } = brake;
  const unknown = given.objects.find(
    (key) => !edits.has(key) && !fleets.object(key) && history.versionsOf(key).length === 0,
  );
  if (unknown && given.verb === 'rollback')
    throw new Error(`neither the cluster nor the history has ${describeKey(unknown)}`);
  const to = when && pointAt(history, when, now);
  const orders = withOrder(brake.orders, { ...given, to: to?.number });
  const all = versionsUnder(brake, orders, editedSince(brake, orders), now);
  const versions = new Map([...all].filter(([key, object]) => !sameVersion(edits.of(key).served, object)));
  const summaries = [...versions]
    .slice(0, MOST_LISTED)
    .map(([key, object]) => summariseEdit(key, edits.of(key).served, object));
  const stillPaused = [...all].flatMap(([key, object]) =>
    given.verb === 'resume' && selects(given, key) && !sameVersion(edits.of(key).latest, object) ? key : [],
  );

  const effects: Effects[] = [];
  if (given.verb === 'rollback' && versions.size > 0)
    for (const fleet of fleets.all) effects.push(yield* effectsOn(brake, fleet, versions, now));
  return {
    to,
    edits: summaries,
    total: versions.size,
    lostGuards: effects.flatMap((one) => one.lostGuards).slice(0, MOST_LISTED),
    problems: [...new Set(effects.flatMap((one) => one.problems))].slice(0, MOST_LISTED),
    stillPaused: stillPaused.slice(0, MOST_LISTED),
  };
}
