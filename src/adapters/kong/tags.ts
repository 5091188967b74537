import type { ObjectKey } from '../../model/keys.ts';
import type { KongEntity } from '../../model/ports/kong.ts';
import { itemsOf, textOf } from './loose-json.ts';

/** The object that an entity was made for, by the tags that KIC and Lockstep give it. */
export function taggedObject({ tags }: KongEntity): ObjectKey | undefined {
  const tag = (label: string): string | undefined =>
    itemsOf(tags)
      .map(textOf)
      .find((one) => one?.startsWith(`k8s-${label}:`))
      ?.slice(`k8s-${label}:`.length);
  return tag('kind') ? (`${tag('kind')}/${tag('namespace') ?? ''}/${tag('name')}` as ObjectKey) : undefined;
}
