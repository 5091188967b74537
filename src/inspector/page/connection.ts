import { createContext } from 'preact';
import { useContext, useEffect, useRef, useState } from 'preact/hooks';
import type { Session } from '../api.ts';
import { queryOf } from './place.ts';
import type { Params } from './place.ts';

const RETRY_MS = 1000;
/** The server speaks several times a second, so a long silence is a dead connection. */
const SILENCE_MS = 15_000;

export interface Connection {
  readonly session?: Session;
  readonly lost: boolean;
}

export const ConnectionContext = createContext<Connection>({ lost: false });

/** A hidden tab lets go of its stream, since a browser allows only six connections to a host. */
export function useEventStream(): Connection {
  const [connection, setConnection] = useState<Connection>({ lost: false });
  useEffect(() => {
    let stream: EventSource | undefined;
    let timer: number | undefined;
    function after(ms: number, then: () => void): void {
      clearTimeout(timer);
      timer = setTimeout(then, ms);
    }
    function close(): void {
      stream?.close();
      clearTimeout(timer);
    }
    function lose(): void {
      close();
      setConnection(({ session }) => ({ session, lost: true }));
      after(RETRY_MS, open);
    }
    function open(): void {
      close();
      if (document.hidden) return;
      after(SILENCE_MS, lose);
      stream = new EventSource('api/events');
      stream.addEventListener('error', lose);
      stream.addEventListener('message', ({ data }: MessageEvent<string>) => {
        after(SILENCE_MS, lose);
        setConnection({ session: JSON.parse(data) as Session, lost: false });
      });
    }
    open();
    document.addEventListener('visibilitychange', open);
    return () => {
      document.removeEventListener('visibilitychange', open);
      close();
    };
  }, []);
  return connection;
}

/** The connection failed, so asking again may help. */
class ConnectionError extends Error {}

function throwConnectionError(): never {
  throw new ConnectionError('Lockstep does not answer.');
}

export async function call<T>(url: string, init?: RequestInit): Promise<T> {
  // Against the origin, since `fetch` refuses a base URL that has a token in it.
  const response = await fetch(new URL(url, location.origin + location.pathname), init).catch(throwConnectionError);
  if (response.ok) return (await response.json().catch(throwConnectionError)) as T;
  const { error } = (await response.json().catch(() => ({}))) as { error?: string };
  throw new Error(error ?? `Lockstep answered ${response.status}.`);
}

export interface Answer<T> {
  readonly data?: T;
  readonly error?: string;
  /** `data` answers an earlier question, such as another moment. */
  readonly outdated: boolean;
}

export interface RefreshOptions {
  /** Whether to ask again when the daemon has moved on. By default, unless a moment is named. */
  readonly follow?: boolean;
  /** The least time between two requests for the same URL. */
  readonly restMs?: number;
}

interface Outcome<T> {
  readonly url?: string;
  readonly version?: string;
  readonly at: number;
  readonly data?: T;
  readonly failure?: Error;
}

/** Keeps one call in flight at most, and then asks the newest question. */
export function useApi<T>(path: string, params: Params = {}, options: RefreshOptions = {}): Answer<T> {
  const { follow = params['at'] === undefined, restMs = 0 } = options;
  const { session, lost } = useContext(ConnectionContext);
  const url = `api/${path}${queryOf(params)}`;
  const version = `${lost} ${follow ? session?.steps : ''}`;
  const [last, setLast] = useState<Outcome<T>>({ at: 0 });
  const inFlight = useRef<AbortController | undefined>(undefined);

  // A call to a daemon that went away may hang for minutes.
  useEffect(() => () => inFlight.current?.abort(), [lost]);

  useEffect(() => {
    const unreachable = last.failure instanceof ConnectionError;
    if (inFlight.current || (last.url === url && last.version === version && !unreachable)) return undefined;
    function finish(outcome: Pick<Outcome<T>, 'data' | 'failure'>): void {
      inFlight.current = undefined;
      setLast({ url, version, at: Date.now(), ...outcome });
    }
    function ask(): void {
      inFlight.current = new AbortController();
      // The last answer outlasts a lost connection, but not a refusal: what it told of may be gone.
      call<T>(url, { signal: inFlight.current.signal }).then(
        (data) => finish({ data }),
        (failure: Error) =>
          finish({ data: failure instanceof ConnectionError && last.url === url ? last.data : undefined, failure }),
      );
    }
    const timer = setTimeout(ask, last.url === url ? last.at + (unreachable ? RETRY_MS : restMs) - Date.now() : 0);
    return () => clearTimeout(timer);
  }, [url, version, last, restMs]);

  return { data: last.data, error: last.url === url ? last.failure?.message : undefined, outdated: last.url !== url };
}
