import { describe, expect, it } from 'vitest';
import { failure } from '../../src/model/failure.ts';
import type { Note } from '../../src/model/notes.ts';
import type { Hold } from '../../src/model/verdict.ts';
import type { CoreView, FleetView, GatewayView } from '../../src/model/view.ts';
import { createLogger, type LogOptions } from '../../src/runtime/logs/logger.ts';
import { logSteps } from '../../src/runtime/logs/notes.ts';
import { Metrics } from '../../src/runtime/metrics/index.ts';

const GATEWAY = { fleet: 'default', gateway: 'kong-1', url: 'https://127.0.0.1:8444' };
const PUSH = { ...GATEWAY, revision: 3, build: '3', bytes: 900, durationMs: 120, fallback: false };
const PUSHED: Note = { what: 'pushed', ...PUSH, reloaded: true, hash: 'abc' };
const FAILED: Note = { what: 'push-failed', ...PUSH, failure: failure('timeout', 'no answer') };
const HOLD: Hold = {
  key: 'HTTPRoute/shop/cart',
  state: 'closed',
  faults: [{ culprit: 'KongPlugin/shop/auth', kind: 'rejected', field: 'config.x', message: 'unknown field' }],
};

const step = (notes: Note[]) =>
  [{ type: 'tick', at: 5000 }, notes.map((note) => ({ type: 'note' as const, note })), 2] as const;

function linesOf(options: LogOptions, ...notes: Note[]): string[] {
  const lines: string[] = [];
  logSteps(createLogger({ ...options, write: (line) => lines.push(line) }))(...step(notes));
  return lines;
}

describe('logs', () => {
  it('keeps routine work below info, and names the cause of trouble', () => {
    const routine: Note = { what: 'revision', fleet: 'default', revision: 3, endpointsOnly: true };
    const lines = linesOf({ level: 'info', format: 'text' }, routine, PUSHED, FAILED, { what: 'held', hold: HOLD });
    expect(lines.map((line) => line.replace(/^\S+Z /, ''))).toEqual([
      'ERROR gateway: Gateway kong-1 could not be sent revision 3: no answer url=https://127.0.0.1:8444 reason=timeout\n',
      'WARN  fallback: HTTPRoute shop/cart is closed: KongPlugin shop/auth: config.x: unknown field object=HTTPRoute/shop/cart state=closed\n',
    ]);
  });

  it.each([
    ['throttled', 'INFO'],
    ['forbidden', 'WARN'],
  ] as const)('reports a watch that is %s at %s', (reason, level) => {
    const note: Note = { what: 'watch-failing', watch: 'HTTPRoute', failure: failure(reason, 'no') };
    expect(linesOf({ level: 'info', format: 'text' }, note)).toEqual([expect.stringContaining(`${level}  watch:`)]);
  });

  it("keeps users' text on one harmless line, in both formats", () => {
    const message = 'a\nb\u001b[2J\u009b\u2028\u202e %s';
    const note: Note = { what: 'warning', key: HOLD.key, warning: { culprit: HOLD.key, kind: 'invalid', message } };
    const [text] = linesOf({ level: 'info', format: 'text' }, note);
    const [json = ''] = linesOf({ level: 'info', format: 'json' }, note);
    for (const line of [text, json]) expect(line).toMatch(/^[ -~]+\n$/);
    expect(JSON.parse(json)).toEqual({
      time: expect.stringMatching(/^\d{4}-.*Z$/),
      level: 'warn',
      logger: 'config',
      msg: `HTTPRoute shop/cart: ${message}`,
      object: HOLD.key,
    });
  });
});

async function scrape(metrics: Metrics, fleet: Partial<FleetView> = {}): Promise<string[]> {
  const view: CoreView = {
    at: 0,
    leadership: { state: 'leading', leading: true },
    readiness: [],
    watches: [{ id: 'Secret', state: 'backoff', loaded: true, staleSince: 7000 }],
    weaknesses: [],
    fleets: [
      {
        name: 'default',
        compiling: '',
        isolating: '',
        reporting: '',
        gateways: [],
        holds: [],
        statusBacklog: 0,
        ...fleet,
      },
    ],
  };
  const text = await metrics.scrape({ view, now: 10_000, expiries: [], hashOf: (_, build) => `hash-${build}` });
  return text.replaceAll(/instance_id="[-\w]{36}"/g, 'ID').split('\n');
}

describe('metrics', () => {
  it("counts pushes under KIC's names, those in fallback in the twin", async () => {
    const metrics = new Metrics();
    metrics.count(
      ...step([PUSHED, FAILED, { what: 'held', hold: HOLD }, { ...PUSHED, fallback: true, reloaded: false }]),
    );
    const node = `ID,dataplane="${GATEWAY.url}"`;
    expect(await scrape(metrics)).toEqual(
      expect.arrayContaining([
        `ingress_controller_configuration_push_count{${node},success="true",protocol="db-less",failure_reason=""} 1`,
        `ingress_controller_configuration_push_count{${node},success="false",protocol="db-less",failure_reason="network"} 1`,
        `ingress_controller_fallback_configuration_push_last{${node}} 5`,
        'lockstep_pushes_total{fleet="default",gateway="kong-1",outcome="failed",reason="timeout"} 1',
        'lockstep_pushes_total{fleet="default",gateway="kong-1",outcome="unchanged",reason=""} 1',
      ]),
    );
  });

  it("drops a gateway's series when it goes, but not those of the next pod at its address", async () => {
    const metrics = new Metrics();
    const gone = (gateway: string): Note => ({ what: 'gateway', state: 'gone', ...GATEWAY, gateway });
    metrics.count(...step([PUSHED, FAILED, { ...PUSHED, gateway: 'kong-2' }, gone('kong-1')]));
    const between = (await scrape(metrics)).join('\n');
    expect(between).toContain(GATEWAY.url);
    expect(between).not.toContain('kong-1');
    metrics.count(...step([gone('kong-2')]));
    expect((await scrape(metrics)).filter((line) => /dataplane=|gateway=/.test(line))).toEqual([]);
  });

  it('shows divergence and holds for as long as they last', async () => {
    const metrics = new Metrics();
    const gateway: GatewayView = {
      id: 'uid',
      name: 'kong-1',
      url: GATEWAY.url,
      state: 'ready',
      gate: 'open',
      takesTraffic: true,
      confirmed: true,
      wantedBuild: '4',
      runningHash: 'old',
      differsSince: 4000,
    };
    expect(await scrape(metrics, { gateways: [gateway], holds: [{ ...HOLD, since: 3000 }] })).toEqual(
      expect.arrayContaining([
        'lockstep_gateway_info{fleet="default",gateway="kong-1",version="",flavor="",wanted_hash="hash-4",running_hash="old"} 1',
        'lockstep_gateway_divergence_seconds{fleet="default",gateway="kong-1"} 6',
        'lockstep_object_held_since_timestamp_seconds{fleet="default",kind="HTTPRoute",namespace="shop",name="cart",state="closed"} 3',
        'lockstep_watch_stale_seconds{watch="Secret"} 3',
        'lockstep_leader 1',
      ]),
    );
    expect((await scrape(metrics)).filter((line) => /kong-1|cart/.test(line))).toEqual([]);
  });
});
