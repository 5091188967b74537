import { keyOf } from '../model/keys.ts';
import type { ClusterObject } from '../model/objects/index.ts';
import type { Fault } from '../model/overlay.ts';
import type { Origin } from './routing-model.ts';

const TAGS = 'konghq.com/tags';
const UNUSABLE_IN_TAG = /[/\p{Cc}]/u;

/** The distinct items of a comma-separated list. */
export function itemsIn(list: string): string[] {
  return [...new Set(list.split(',').map((item) => item.trim()))].filter((item) => item !== '');
}

export function listAnnotation(object: ClusterObject, name: string): string[] {
  return itemsIn(object.annotations[name] ?? '');
}

export function annotationField(name: string): string {
  return `metadata.annotations[${name}]`;
}

export function faultOf(object: ClusterObject, kind: Fault['kind'], field: string, message: string): Fault {
  return { culprit: keyOf(object), kind, field, message };
}

/** Leaves out the tags that Kong would refuse, so that even a closed object can be sent. */
export function originOf(object: ClusterObject): Origin {
  const { kind, apiVersion, namespace, name, uid, createdAt } = object;
  const tags = listAnnotation(object, TAGS).filter((tag) => !UNUSABLE_IN_TAG.test(tag));
  return { kind, apiVersion, namespace, name, uid, createdAt, tags };
}

export function tagFaults(object: ClusterObject): Fault[] {
  return listAnnotation(object, TAGS).some((tag) => UNUSABLE_IN_TAG.test(tag))
    ? [faultOf(object, 'invalid', annotationField(TAGS), 'a tag cannot hold "/" or a control character')]
    : [];
}
