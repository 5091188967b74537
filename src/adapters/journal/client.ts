import { messageOf } from '../../model/failure.ts';

const TIMEOUT_MS = 30_000;

/** Asks a running daemon's API for an object that has the field `expected`. Throws one line that says what to try. */
export async function askDaemon(
  url: string,
  path: string,
  expected: string,
  token: string | undefined,
): Promise<object> {
  if (token && !/^[ -~]+$/.test(token)) throw new Error('the token has characters that a header cannot carry');
  const response = await fetch(`${url}/api/${path}`, {
    headers: token ? { authorization: `Bearer ${token}` } : {},
    redirect: 'error',
    signal: AbortSignal.timeout(TIMEOUT_MS),
  }).catch((error: Error) => {
    const cause = messageOf(error.cause ?? error);
    throw new Error(
      `no daemon answers at ${url} (${cause}): give --election-namespace to ask through your kubeconfig, or --url or --journal`,
    );
  });

  const body = Object(await response.json().catch(() => undefined)) as Record<string, unknown>;
  if (response.status === 401) {
    throw new Error(
      `${url} ${token ? 'refuses the token' : 'asks for a token'}: see --token, or CONTROLLER_INSPECTOR_TOKEN`,
    );
  }
  if (response.ok && expected in body) return body;
  if (response.status === 400 && typeof body['error'] === 'string') throw new Error(body['error']);
  throw new Error(`${url} answered ${response.status} with no explanation: is that Lockstep's inspector port?`);
}
