import { messageOf } from '../../model/failure.ts';
import type { ObjectKey } from '../../model/keys.ts';

const TIMEOUT_MS = 30_000;

/** Asks a running daemon about one object. Throws one line that says what to try. */
export async function fetchExplanation(url: string, key: ObjectKey, token: string | undefined): Promise<object> {
  const path = key.split('/').filter(Boolean).map(encodeURIComponent).join('/');
  if (token && !/^[ -~]+$/.test(token)) throw new Error('the token has characters that a header cannot carry');
  const response = await fetch(`${url}/api/explain/${path}`, {
    headers: token ? { authorization: `Bearer ${token}` } : {},
    redirect: 'error',
    signal: AbortSignal.timeout(TIMEOUT_MS),
  }).catch((error: Error) => {
    const cause = messageOf(error.cause ?? error);
    throw new Error(`no daemon answers at ${url} (${cause}): forward its inspector port, or give --url or --journal`);
  });

  const body: unknown = await response.json().catch(() => undefined);
  if (response.status === 401) {
    throw new Error(
      `${url} ${token ? 'refuses the token' : 'asks for a token'}: see --token, or CONTROLLER_INSPECTOR_TOKEN`,
    );
  }
  if (response.ok && typeof body === 'object' && body !== null && 'verdict' in body) return body;
  throw new Error(`${url} answered ${response.status} with no explanation: is that Lockstep's inspector port?`);
}
