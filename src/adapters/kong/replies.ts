import { failure, type Failure } from '../../model/failure.ts';
import type { Reply } from './http-client.ts';
import { fieldsOf } from './loose-json.ts';

const BODY_LIMITS = 'raise both nginx_admin_client_max_body_size and nginx_admin_client_body_buffer_size';
const INVALID_CONFIGURATION = 14;

/** A 400 from nginx or from a proxy in between says nothing about content. */
export function isRejection({ status, json }: Reply): boolean {
  return status === 400 && fieldsOf(json)['code'] === INVALID_CONFIGURATION;
}

export function isGenericError({ status, json }: Reply): boolean {
  return status === 500 && fieldsOf(json)['message'] === 'An unexpected error occurred';
}

/** The message is our own, because the reply may echo secrets from the request. */
export function failureOf({ status, headers, json }: Reply): Failure {
  const { message } = fieldsOf(json);
  const answered = `the Admin API answered ${status}`;
  if (status === 401 || status === 403) return failure('forbidden', `${answered}: check the admin token and headers`);
  if (status === 413 && typeof message === 'string' && message.includes('LMDB')) {
    return failure('too-large', "the configuration does not fit in Kong's store: raise lmdb_map_size");
  }
  // A body that nginx has put in a file looks to Kong like none at all.
  if (status === 413 || (status === 400 && message === 'expected a declarative configuration')) {
    return failure('too-large', `the configuration is larger than Kong takes: ${BODY_LIMITS}`);
  }
  if (status === 429) {
    const seconds = Number(headers['retry-after']);
    const busy = failure('throttled', `${answered}: it is busy`);
    return seconds > 0 && Number.isFinite(seconds) ? { ...busy, retryAfterMs: seconds * 1000 } : busy;
  }
  // Kong may have stored the configuration before giving one of these.
  if (status === 502 || status === 503)
    return failure('interrupted', `${answered}: it is unavailable or shutting down`);
  if (status === 504) return failure('timeout', `${answered}: it ran out of time`);
  if (status === 400 && json === undefined) {
    return failure(
      'error',
      `${answered} before Kong saw the request: check the URL's scheme and the client certificate`,
    );
  }
  return failure('error', answered);
}
