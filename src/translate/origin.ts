import type { ClusterObject } from '../model/objects/index.ts';
import type { Fault } from '../model/overlay.ts';
import { annotationField, invalidField } from './faults.ts';
import type { Origin } from '../model/routing-model.ts';

const TAGS = 'konghq.com/tags';
const UNUSABLE_IN_TAG = /[/\p{Cc}]/u;

/** The limit for any list in an annotation. */
export const MAX_LIST_ITEMS = 256;
export const TOO_MANY_ITEMS = `lists more than ${MAX_LIST_ITEMS} items`;
/** Tags are limited because every entity of the object repeats them. */
const MAX_TAGS_LENGTH = 1024;

/** The distinct items of a comma-separated list. */
export function itemsIn(list: string): string[] {
  return [...new Set(list.split(',').map((item) => item.trim()))].filter((item) => item !== '');
}

export function listAnnotation(object: ClusterObject, name: string): string[] {
  return itemsIn(object.annotations[name] ?? '');
}

/** Leaves out the tags that Kong would refuse, so that even a closed object can be sent. */
export function originOf(object: ClusterObject): Origin {
  const { kind, apiVersion, namespace, name, uid, createdAt } = object;
  const tags = itemsIn(object.annotations[TAGS]?.slice(0, MAX_TAGS_LENGTH) ?? '').filter(
    (tag) => !UNUSABLE_IN_TAG.test(tag),
  );
  return { kind, apiVersion, namespace, name, uid, createdAt, tags };
}

/** For a version that stands in. If the object was made anew, its closed matches must not win by its predecessor's age. */
export function withAgeOf({ createdAt }: Origin, earlier: Origin): Origin {
  return { ...earlier, createdAt };
}

export function tagFaults(object: ClusterObject): Fault[] {
  const refuse = (message: string): Fault[] => [invalidField(object, annotationField(TAGS), message)];
  const written = object.annotations[TAGS] ?? '';
  if (written.length > MAX_TAGS_LENGTH) return refuse(`is longer than ${MAX_TAGS_LENGTH} characters`);
  const isUnusable = itemsIn(written).some((tag) => UNUSABLE_IN_TAG.test(tag));
  return isUnusable ? refuse('a tag cannot hold "/" or a control character') : [];
}
