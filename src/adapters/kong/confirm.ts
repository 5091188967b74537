import { setTimeout as sleep } from 'node:timers/promises';
import type { ProxyListener } from '../../model/node.ts';
import type { Confirmation, ConfirmOptions } from '../../model/ports/kong.ts';
import { canShowMarker } from './marker.ts';
import { probe, type Sighting } from './probe.ts';

/** Once one worker has the marker. Before that one probe at a time is enough. */
const PROBES_AT_ONCE = 4;
const SHORTEST_PAUSE_MS = 10;
const LONGEST_PAUSE_MS = 150;
const SHORTEST_PROBE_MS = 250;
const LONGEST_CONNECT_MS = 1500;

/** Cheapest first. Older nginx speaks nothing but HTTP/2 on a plain port that has it. */
function byPreference(listeners: readonly ProxyListener[]): ProxyListener[] {
  const cost = ({ ssl, http2, proxyProtocol }: ProxyListener): number =>
    (ssl ? 2 : http2 ? 4 : 0) + Number(proxyProtocol);
  return listeners.toSorted((a, b) => cost(a) - cost(b));
}

function clamp(value: number, least: number, most: number): number {
  return Math.min(most, Math.max(least, value));
}

/** Timers may fire a little early, and an abort is no error here. */
async function sleepUntil(time: number, signal: AbortSignal): Promise<void> {
  while (!signal.aborted && performance.now() < time) {
    await sleep(Math.ceil(time - performance.now()), undefined, { signal }).catch(() => {});
  }
}

/** What the probes so far add up to. */
class Tally {
  readonly workers = new Set<string>();
  readonly #options: ConfirmOptions;
  #markerIsReadable = false;
  /** How the proxy port last behaved. */
  detail = 'was not asked';

  constructor(options: ConfirmOptions) {
    this.#options = options;
  }

  /** Answers whether waiting longer may help. */
  add(sighting: Sighting): boolean {
    if (sighting.saw !== 'marker') {
      this.detail = sighting.detail;
      // A node that is rebuilding can give errors for a while.
      return sighting.saw === 'busy' || (sighting.saw === 'other' && this.#markerIsReadable);
    }
    if (sighting.marker !== this.#options.marker) {
      this.detail = 'shows another revision';
      return (this.#markerIsReadable = true);
    }
    this.workers.add(sighting.worker ?? '');
    if (sighting.worker === undefined) {
      this.detail = 'shows the marker, but cannot name the worker without the correlation-id plugin or Lua';
      return false;
    }
    this.detail = `showed the marker from ${this.workers.size} of ${this.#options.node.workers} workers`;
    return (this.#markerIsReadable = true);
  }
}

/** Answers why it gave up, or nothing once every worker has shown the marker. */
async function poll(
  host: string,
  options: ConfirmOptions,
  probeTimeoutMs: number,
  signal: AbortSignal,
): Promise<string | undefined> {
  const { node, standInMs, patienceMs } = options;
  if (!canShowMarker(node.profile)) return 'the node has neither Lua nor response-transformer to show the marker with';
  const listeners = byPreference(node.listeners.filter(({ stream }) => !stream));
  const tally = new Tally(options);
  const outOfPatience = performance.now() + Math.max(standInMs, patienceMs);
  let giveUpAt = performance.now() + standInMs;
  let pauseMs = SHORTEST_PAUSE_MS;
  let failedTurns = 0;

  for (let turn = 0; !signal.aborted;) {
    const listener = listeners[turn % listeners.length];
    if (!listener) return 'the node has no proxy port';
    const limits = {
      connectMs: clamp(giveUpAt - performance.now(), SHORTEST_PROBE_MS, LONGEST_CONNECT_MS),
      answerMs: clamp(outOfPatience - performance.now(), SHORTEST_PROBE_MS, probeTimeoutMs),
    };
    const met = tally.workers.size;
    const probes = Array.from({ length: met > 0 ? PROBES_AT_ONCE : 1 }, () => probe(host, listener, limits, signal));
    const hopeful = (await Promise.all(probes)).map((sighting) => tally.add(sighting)).includes(true);
    if (tally.workers.size >= Math.max(1, node.workers)) return undefined;

    // The stand-in wait starts afresh after each good sign, so one stray error late in a rebuild ends nothing.
    if (hopeful) giveUpAt = Math.min(outOfPatience, performance.now() + Math.max(standInMs, LONGEST_PAUSE_MS));
    else turn++;
    failedTurns = hopeful ? 0 : failedTurns + 1;
    const nothingLeftToTry = hopeful || failedTurns >= listeners.length;
    if (nothingLeftToTry && performance.now() >= giveUpAt) return `proxy port ${listener.port} ${tally.detail}`;

    pauseMs = tally.workers.size > met ? SHORTEST_PAUSE_MS : Math.min(LONGEST_PAUSE_MS, pauseMs * 1.2);
    await sleepUntil(Math.min(giveUpAt, performance.now() + pauseMs), signal);
  }
  return 'the wait was abandoned';
}

export async function confirm(
  adminUrl: string,
  options: ConfirmOptions,
  probeTimeoutMs: number,
  signal: AbortSignal,
): Promise<Confirmation> {
  const standInEnds = performance.now() + options.standInMs;
  const host = URL.canParse(adminUrl) && new URL(adminUrl).hostname.replace(/^\[|\]$/g, '');
  const why = host ? await poll(host, options, probeTimeoutMs, signal) : 'the admin URL has no host';
  if (why === undefined) return { confirmed: true };
  await sleepUntil(standInEnds, signal);
  return { confirmed: false, why };
}
