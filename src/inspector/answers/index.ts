import type { History } from '../../journal/index.ts';
import type { Core } from '../../machines/core.ts';
import type { ObjectKey } from '../../model/keys.ts';
import { fallbackOf } from './fallback.ts';
import { objectDetail, searchObjects } from './objects.ts';
import { overviewOf } from './overview.ts';
import { Refusal } from './refusal.ts';
import type { Trail } from './trail.ts';

/** What can be asked of one moment. Plain data, as it may go to another thread. */
export type Question =
  | { readonly about: 'overview' | 'actors' }
  | { readonly about: 'actor'; readonly name: string }
  | { readonly about: 'fallback'; readonly culprit?: ObjectKey; readonly fleet?: string }
  | { readonly about: 'objects'; readonly q: string }
  | { readonly about: 'object'; readonly key: ObjectKey };

/** A live core and a replayed one look the same from here. */
export interface Moment {
  readonly at: number;
  readonly core: Core;
  readonly trail: Trail;
  history(): History;
}

export function answer(moment: Moment, question: Question): unknown {
  const { at, core, trail } = moment;
  switch (question.about) {
    case 'overview':
      return overviewOf(core, at);
    case 'actors':
      return trail.actors();
    case 'actor': {
      const detail = trail.detail(question.name, at);
      if (!detail) throw new Refusal(404, `There is no actor ${question.name} at this moment.`);
      return detail;
    }
    case 'fallback':
      return fallbackOf(core.fleets, question);
    case 'objects':
      return searchObjects(core, question.q);
    case 'object':
      return objectDetail(core, moment.history(), question.key);
  }
}
