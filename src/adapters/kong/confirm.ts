import { setTimeout as sleep } from 'node:timers/promises';
import type { ProxyListener } from '../../model/node.ts';
import type { Confirmation, ConfirmOptions } from '../../model/ports/kong.ts';
import { canShowMarker } from './marker.ts';
import { probe, type ProbeResult } from './probe.ts';

/** How many probes run at once after the first worker has shown the marker. Until then, one is enough. */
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
  for (let now = performance.now(); !signal.aborted && now < time; now = performance.now()) {
    await sleep(Math.ceil(time - now), undefined, { signal }).catch(() => {});
  }
}

/** Which workers have shown the marker so far. */
class ProbeTally {
  readonly workers = new Set<string>();
  readonly #options: ConfirmOptions;
  #markerIsReadable = false;
  /** How the proxy port last behaved. */
  detail = 'was not asked';

  constructor(options: ConfirmOptions) {
    this.#options = options;
  }

  /** Returns whether waiting longer may help. */
  add(result: ProbeResult): boolean {
    if (result.saw !== 'marker') {
      this.detail = result.detail;
      // A node that is rebuilding can give errors for a while.
      return result.saw === 'busy' || (result.saw === 'other' && this.#markerIsReadable);
    }
    if (result.marker !== this.#options.marker) {
      this.detail = 'shows another revision';
      return (this.#markerIsReadable = true);
    }
    this.workers.add(result.worker ?? '');
    if (result.worker === undefined) {
      this.detail = 'shows the marker, but cannot name the worker without the correlation-id plugin or Lua';
      return false;
    }
    this.detail = `showed the marker from ${this.workers.size} of ${this.#options.node.workers} workers`;
    return (this.#markerIsReadable = true);
  }
}

/** Returns why it gave up, or nothing once every worker has shown the marker. */
async function poll(
  host: string,
  options: ConfirmOptions,
  probeTimeoutMs: number,
  signal: AbortSignal,
): Promise<string | undefined> {
  const { node, assumeServingMs, patienceMs } = options;
  if (!canShowMarker(node.profile)) return 'the node has neither Lua nor response-transformer to show the marker with';
  const listeners = byPreference(node.listeners.filter(({ stream }) => !stream));
  const tally = new ProbeTally(options);
  const deadline = performance.now() + Math.max(assumeServingMs, patienceMs);
  let giveUpAt = performance.now() + assumeServingMs;
  let pauseMs = SHORTEST_PAUSE_MS;
  let failedTurns = 0;

  for (let turn = 0; !signal.aborted;) {
    const listener = listeners[turn % listeners.length];
    if (!listener) return 'the node has no proxy port';
    const limits = {
      connectMs: clamp(giveUpAt - performance.now(), SHORTEST_PROBE_MS, LONGEST_CONNECT_MS),
      answerMs: clamp(deadline - performance.now(), SHORTEST_PROBE_MS, probeTimeoutMs),
    };
    const workersSeen = tally.workers.size;
    const probes = Array.from({ length: workersSeen > 0 ? PROBES_AT_ONCE : 1 }, () =>
      probe(host, listener, limits, signal),
    );
    const worthWaiting = (await Promise.all(probes)).map((result) => tally.add(result)).includes(true);
    if (tally.workers.size >= Math.max(1, node.workers)) return undefined;

    // Each sign of progress restarts the wait, so one stray error late in a rebuild does not end it.
    if (worthWaiting) giveUpAt = Math.min(deadline, performance.now() + Math.max(assumeServingMs, LONGEST_PAUSE_MS));
    else turn++;
    failedTurns = worthWaiting ? 0 : failedTurns + 1;
    const nothingLeftToTry = worthWaiting || failedTurns >= listeners.length;
    if (nothingLeftToTry && performance.now() >= giveUpAt) return `proxy port ${listener.port} ${tally.detail}`;

    pauseMs = tally.workers.size > workersSeen ? SHORTEST_PAUSE_MS : Math.min(LONGEST_PAUSE_MS, pauseMs * 1.2);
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
  const assumeServingAt = performance.now() + options.assumeServingMs;
  const host = URL.canParse(adminUrl) && new URL(adminUrl).hostname.replace(/^\[|\]$/g, '');
  const why = host ? await poll(host, options, probeTimeoutMs, signal) : 'the admin URL has no host';
  if (why === undefined) return { confirmed: true };
  await sleepUntil(assumeServingAt, signal);
  return { confirmed: false, why };
}
