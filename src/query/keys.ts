import { objectKey, parseKey, type ObjectKey } from '../model/keys.ts';
import { ALL_KINDS, isKind, KINDS } from '../model/kinds.ts';

export const isRoute = (key: ObjectKey): boolean => /Route$|^Ingress$/.test(parseKey(key).kind);

export const isPlugin = ({ kind }: { kind?: string }): boolean => kind === 'KongPlugin' || kind === 'KongClusterPlugin';

export function isObjectKey(text: string): text is ObjectKey {
  return isKind(/^(\w+)\/[^/\s]*\/[^/\s#]+$/.exec(text)?.[1] ?? '');
}

/** Reads `KIND/NAMESPACE/NAME`, or `KIND/NAME` for a kind with no namespace. The kind may be plural, in any case. */
export function parseObjectKey(text: string): ObjectKey {
  const [given = '', ...rest] = text.split('/');
  const kind = ALL_KINDS.find((each) => [each.toLowerCase(), KINDS[each].plural].includes(given.toLowerCase()));
  if (!kind) throw new Error(`"${given}" is not a kind that Lockstep reads: use one of ${ALL_KINDS.join(', ')}`);
  const { namespaced } = KINDS[kind];
  const [namespace = '', name, ...excess] = !namespaced && rest.length === 1 ? ['', ...rest] : rest;
  if (name && excess.length === 0 && namespaced === (namespace !== '')) return objectKey(kind, namespace, name);
  throw new Error(`"${text}" does not name an object: write ${kind}/${namespaced ? 'NAMESPACE/' : ''}NAME`);
}
