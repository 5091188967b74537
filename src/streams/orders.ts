import { z } from 'zod';
import { pausedBecause, pauseOfAll } from '../model/brake.ts';
import type { Order } from '../model/brake.ts';
import type { ObjectKey } from '../model/keys.ts';
import { isKind } from '../model/kinds.ts';
import type { RawObject } from '../model/ports/cluster.ts';
import { MOST_CHANGES_LISTED, ORDERS_KEY, QUESTION_PREFIX } from '../model/questions.ts';
import type { Question } from '../model/questions.ts';
import { isRecord, parseText } from './plain-data.ts';

export const objectKeySchema = z.custom<ObjectKey>(
  (text) => typeof text === 'string' && isKind(/^(\w+)\/[^/]*\/./.exec(text)?.[1] ?? ''),
);

const selection = { namespaces: z.array(z.string()), objects: z.array(objectKeySchema) };
const count = z.int().min(0);
const order = z.object({
  ...selection,
  verb: z.enum(['pause', 'rollback', 'resume']),
  reason: z.string().min(1),
  to: count.optional(),
});
const when = z.union([z.object({ number: count }), z.object({ at: z.number() }), z.object({ ageMs: z.number() })]);
const question: z.ZodType<Question> = z.discriminatedUnion('type', [
  z.object({
    ...selection,
    type: z.literal('history'),
    host: z.string().optional(),
    limit: count.max(MOST_CHANGES_LISTED),
  }),
  z.object({ type: z.literal('preview'), order, when: when.optional() }),
  z.object({ type: z.literal('served') }),
  z.object({ type: z.literal('status') }),
  z.object({ type: z.literal('explain'), key: objectKeySchema }),
  z.object({
    type: z.literal('trace'),
    url: z.string(),
    method: z.string().optional(),
    headers: z.array(z.string()).optional(),
    fleet: z.string().optional(),
  }),
]);

export function dataOf(configMap: RawObject | undefined): Record<string, string> {
  return isRecord(configMap?.['data']) ? (configMap['data'] as Record<string, string>) : {};
}

/** The annotation is the switch. Set by hand, or beside a list that does not begin with its reason, it pauses everything. */
export function ordersIn(configMap: RawObject | undefined): Order[] {
  const reason = pausedBecause(configMap?.metadata['annotations']);
  if (reason === undefined) return [];
  const { data: listed } = z.array(order).safeParse(parseText(dataOf(configMap)[ORDERS_KEY] ?? ''));
  return listed?.[0]?.reason === reason ? listed : [pauseOfAll(reason)];
}

/** By id. An answer takes the place of its question. */
export function questionsIn(configMap: RawObject | undefined): Record<string, Question> {
  return Object.fromEntries(
    Object.entries(dataOf(configMap)).flatMap(([key, text]) => {
      const asked = key.startsWith(QUESTION_PREFIX) && question.safeParse(parseText(text)).data;
      return asked ? [[key.slice(QUESTION_PREFIX.length), asked]] : [];
    }),
  );
}
