import { dequal } from 'dequal/lite';
import { groupBy } from '../../model/group.ts';
import { describeKey } from '../../model/keys.ts';
import type { Entity } from '../../model/plan.ts';
import { isSealed, type SealedJson } from '../../model/sealed.ts';
import { listNames } from '../text.ts';
import { isUsers, typeOf, waiverOf } from '../trace/plugins.ts';
import type { Change } from './types.ts';

/** What a caller has to satisfy, where other plugins merely run. */
const DEMANDS = /auth|^(jwt|acl|ip-restriction|openid-connect)$/;

const WAIVED_FOR: Partial<Record<string, string>> = {
  anonymous: ', which now lets in anonymous callers',
  run_on_preflight: ' for OPTIONS',
  trigger: ' unless it sends the trigger',
};

/** The user's own settings by dotted path, without the plain texts that Lockstep has merged into them. */
function settingsIn(value: SealedJson | undefined, path: string): [string, unknown][] {
  if (typeof value === 'string' || value === undefined) return [];
  if (isSealed(value)) return [[path, value.$sealed]];
  if (typeof value !== 'object' || value === null) return [[path, value]];
  if (!Array.isArray(value))
    return Object.entries(value).flatMap(([field, child]) => settingsIn(child, path ? `${path}.${field}` : field));
  const items = [...new Set(value.map((item: SealedJson) => JSON.stringify(settingsIn(item, ''))))].filter(
    (item) => item !== '[]',
  );
  return items.length > 0 ? [[path, items]] : [];
}

function changeOf(before: Entity | undefined, after: Entity | undefined): Change | undefined {
  if (dequal(before?.body, after?.body)) return undefined;
  const plugin = (before ?? after) as Entity;
  // One that is assumed to exist goes by its name.
  const type = typeOf(plugin).replace(/^assumed-/, '');
  const verb = DEMANDS.test(type) || type !== typeOf(plugin) ? 'needs' : 'passes through';
  if (!before) return { text: `now ${verb} ${type}` };
  if (!after) return { text: `no longer ${verb} ${type}`, ...(before.guard && { risk: 'loses a guard' }) };
  const [waived, waiver] = [before, after].map((one) => waiverOf(one, 'OPTIONS'));
  if (waiver && waiver !== waived && waived !== 'anonymous')
    return { text: `no longer ${verb} ${type}${WAIVED_FOR[waiver]}`, risk: 'loses a guard' };
  const [was, is] = [before, after].map(({ body }) => Object.fromEntries(settingsIn(body['config'], '')));
  const fields = Object.keys({ ...was, ...is }).filter((field) => !dequal(was?.[field], is?.[field]));
  if (fields.length === 0) return undefined;
  return {
    text: `has other settings for ${type}`,
    detail: `${listNames(fields.map((one) => one || 'config'))} of ${describeKey(after.owner)}`,
  };
}

/** Among the users' plugins: for everyone, and for each consumer that `isKnown` to both sides. */
export function pluginChanges(
  before: readonly Entity[],
  after: readonly Entity[],
  isKnown: (consumer: unknown) => boolean,
): Change[] {
  const keyOf = (type: string, consumer: unknown = ''): string => `${type} ${String(consumer)}`;
  const [had, has] = [before, after].map(
    (all) => new Map(all.filter(isUsers).map((one) => [keyOf(typeOf(one), one.body['consumer']), one])),
  );
  const found = [...new Map([...(had ?? []), ...(has ?? [])])].flatMap(([key, plugin]) => {
    const { consumer } = plugin.body;
    const [was, is] = [had, has].map((all) => all?.get(key) ?? all?.get(keyOf(typeOf(plugin))));
    const change = (!consumer || isKnown(consumer)) && changeOf(was, is);
    return change ? [{ change, consumer: plugin.fieldOwners?.['consumer'] }] : [];
  });
  return [...groupBy(found, ({ change, consumer }) => `${change.text} ${!consumer}`).values()].map((alike) => {
    const [{ change }] = alike;
    const consumers = alike.flatMap(({ consumer }) => (consumer ? describeKey(consumer) : []));
    return consumers.length > 0 ? { ...change, text: `${change.text} for ${listNames(consumers)}` } : change;
  });
}
