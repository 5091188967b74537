import type { Core } from '../../machines/core.ts';
import type { ObjectKey } from '../../model/keys.ts';
import { statusOf, type AskedRequest, type History } from '../../query/index.ts';
import { HttpError } from '../http-error.ts';
import type { ActorLog } from './actor-log.ts';
import { failingRoutes, fallbackOf, type FallbackQuestion } from './fallback.ts';
import { objectDetail, searchObjects } from './objects.ts';
import { overviewOf } from './overview.ts';
import { traceOf } from './trace.ts';

/** What can be asked of one moment. Plain data, as it may go to another thread. */
export type Question =
  | { readonly about: 'overview' | 'summary' | 'actors' }
  | ({ readonly about: 'trace' } & AskedRequest)
  | { readonly about: 'actor'; readonly name: string }
  | ({ readonly about: 'fallback' } & FallbackQuestion)
  | { readonly about: 'failing'; readonly page?: number }
  | { readonly about: 'objects'; readonly q: string; readonly page?: number }
  | { readonly about: 'object'; readonly key: ObjectKey };

/** A live core and a replayed one look the same from here. */
export interface Moment {
  readonly at: number;
  readonly core: Core;
  readonly actorLog: ActorLog;
  history(): History;
}

export function answer(moment: Moment, question: Question): unknown {
  const { at, core, actorLog } = moment;
  switch (question.about) {
    case 'overview':
      return overviewOf(core, at);
    case 'summary':
      return statusOf(core, at);
    case 'trace':
      return traceOf(core, question);
    case 'actors':
      return actorLog.actors();
    case 'actor': {
      const detail = actorLog.detail(question.name, at);
      if (!detail) throw new HttpError(404, `There is no actor ${question.name} at this moment.`);
      return detail;
    }
    case 'fallback':
      return fallbackOf(core.fleets, question);
    case 'failing':
      return failingRoutes(core.fleets, question.page);
    case 'objects':
      return searchObjects(core, question.q, question.page);
    case 'object':
      return objectDetail(core, moment.history(), question.key);
  }
}
