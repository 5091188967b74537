// What is asked of consumers, whose credentials and plugins a worker swaps in one step.
import type { Config } from '../../../src/sandbox/gateway/config/schemas.ts';
import { CONSUMER_GUARD, CONSUMERS, keyFor, NAMESPACE, PLUGINS } from '../manifests.ts';
import { keyOf, type History } from './history.ts';
import type { Demand, Reading } from './reading.ts';
import type { Sighting } from './sightings.ts';

const asksForGuard = (reading: Reading, name: string): boolean =>
  reading.get(keyOf('KongConsumer', NAMESPACE, name))?.plugins.includes(CONSUMER_GUARD) ?? false;

/** The consumers who have a key. */
export function callersIn({ consumers, keyauth_credentials: keys }: Config): { id: string; name: string }[] {
  const holders = consumers.filter(({ id }) => keys.some(({ consumer }) => consumer.id === id));
  return holders.map(({ id, username = '' }) => ({ id, name: username }));
}

/** A consumer who has a key without the guard that each of these readings asks for. */
export function unguardedCaller(history: History, config: Config, readings: readonly Reading[]): string | undefined {
  return callersIn(config).find(({ id, name }) => {
    const own = config.plugins.filter(({ consumer, route, service }) => consumer?.id === id && !route && !service);
    const guarded = own.some((plugin) => history.behind(plugin)?.name === CONSUMER_GUARD);
    return !guarded && readings.every((reading) => asksForGuard(reading, name));
  })?.name;
}

/** At rest. A consumer whose guard is broken may lose its key. */
export function amissWithKeys(present: Reading, { consumers, keyauth_credentials: keys }: Config): string | undefined {
  const guardBroken = present.partsOf([CONSUMER_GUARD]).some(({ flaw }) => flaw);
  for (const name of Object.keys(CONSUMERS)) {
    const credential = present.get(keyOf('Secret', NAMESPACE, name));
    const id = consumers.find(({ username }) => username === name)?.id;
    const held = keys.flatMap(({ consumer, key }) => (consumer.id === id ? key : [])).join();
    const valid = !credential || credential.flaw ? '' : keyFor(credential.edit);
    const mayLack = guardBroken && asksForGuard(present, name);
    if (held !== valid && !(held === '' && mayLack)) return `${name} has the keys [${held}] in place of [${valid}]`;
  }
  return undefined;
}

const isLimit = (name: string): boolean => PLUGINS[name]?.type === 'rate-limiting';

/**
 * A limit that a route and a consumer both name is that consumer's there. Other callers get the one that no consumer names,
 * or else any that the route names. A consumer's limit that no route names follows the consumer everywhere.
 */
export function amissWithLimit(
  { plugins }: Demand,
  caller: string | undefined,
  sighting: Sighting,
): string | undefined {
  const own = caller && CONSUMERS[caller];
  const named = plugins.filter(isLimit);
  const first = [own, 'quota'].find((name) => name && named.includes(name));
  const due = first ? [first] : named;
  const got = sighting.plugins.find(isLimit);
  const fits = got === undefined ? due.length === 0 : got === own || due.includes(got);
  return fits ? undefined : `${caller ?? 'anyone'} should have a limit of [${due.join()}], not [${got ?? ''}]`;
}
