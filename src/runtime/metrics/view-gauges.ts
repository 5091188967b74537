import { parseKey } from '../../model/keys.ts';
import type { CoreView, GatewayView } from '../../model/view.ts';
import type { Expiry } from '../../query/index.ts';

type Labels = Record<string, string>;
type Sample = readonly [labels: Labels, value: number];

export interface Scrape {
  readonly view: CoreView;
  readonly now: number;
  readonly expiries: readonly Expiry[];
  readonly hashOf: (fleet: string, build: string) => string | undefined;
}

/** A gauge that is read off the core's view at each scrape, so that a series lasts only as long as its subject. */
export interface ViewGauge {
  readonly name: string;
  readonly help: string;
  readonly labels: readonly string[];
  readonly samples: (scrape: Scrape) => readonly Sample[];
}

const secondsSince = (time: number | undefined, now: number): number => Math.max(0, now - (time ?? now)) / 1000;
const plain = (value: number | boolean | undefined): Sample[] => (value === undefined ? [] : [[{}, Number(value)]]);

function perGateway(
  name: string,
  help: string,
  labels: readonly string[],
  samples: (gateway: GatewayView, scrape: Scrape, fleet: string) => readonly Sample[],
): ViewGauge {
  return {
    name: `gateway_${name}`,
    help,
    labels: ['fleet', 'gateway', ...labels],
    samples: (scrape) =>
      scrape.view.fleets.flatMap(({ name: fleet, gateways }) =>
        gateways.flatMap((gateway) =>
          samples(gateway, scrape, fleet).map(([own, value]): Sample => [
            { fleet, gateway: gateway.name, ...own },
            value,
          ]),
        ),
      ),
  };
}

export const VIEW_GAUGES: readonly ViewGauge[] = [
  perGateway('state', 'Always 1: the labels give the state of the gateway.', ['state', 'activity'], (gateway) => [
    [{ state: gateway.state, activity: gateway.activity ?? '' }, 1],
  ]),
  perGateway(
    'info',
    "Always 1: the labels give the gateway's version, and the hash it should run and does run.",
    ['version', 'flavor', 'wanted_hash', 'running_hash'],
    ({ version = '', flavor = '', wantedBuild, runningHash = '' }, { hashOf }, fleet) => [
      [
        { version, flavor, wanted_hash: (wantedBuild && hashOf(fleet, wantedBuild)) ?? '', running_hash: runningHash },
        1,
      ],
    ],
  ),
  perGateway('wanted_revision', 'The revision that the gateway should serve.', [], (gateway) =>
    plain(gateway.wantedRevision),
  ),
  perGateway('running_revision', 'The revision that the gateway serves.', [], (gateway) =>
    plain(gateway.runningRevision),
  ),
  perGateway(
    'divergence_seconds',
    'For how long the gateway has not served the wanted revision.',
    [],
    (gateway, { now }) => plain(secondsSince(gateway.differsSince, now)),
  ),
  perGateway(
    'confirmed',
    '1 if every worker confirmed the revision. 0 if the marker could not be read and the revision is assumed.',
    [],
    (gateway) => plain(gateway.confirmed),
  ),
  perGateway('takes_deltas', '1 if the companion plugin applies changes, and 0 if each is a reload.', [], (gateway) =>
    plain(gateway.takesDeltas),
  ),
  perGateway('left_alone', '1 while an annotation on the pod stops pushes to the gateway.', [], (gateway) =>
    plain(gateway.leftAlone),
  ),
  {
    name: 'paused',
    help: '1 while the installation is paused.',
    labels: [],
    samples: ({ view }) => plain(view.pause !== undefined),
  },
  {
    name: 'paused_edits',
    help: 'Objects with an edit that waits for the pause to end.',
    labels: [],
    samples: ({ view }) => plain(view.pause?.heldEdits.length ?? 0),
  },
  {
    name: 'watch_stale_seconds',
    help: 'For how long the watch has been failing, and may have missed changes.',
    labels: ['watch'],
    samples: ({ view, now }) =>
      view.watches.map(({ id, staleSince }) => [{ watch: id }, secondsSince(staleSince, now)]),
  },
  {
    name: 'leader',
    help: '1 while this replica leads.',
    labels: [],
    samples: ({ view }) => plain(view.leadership.leading),
  },
  {
    name: 'promise_weakened',
    help: 'One series for each way in which the set-up weakens a promise.',
    labels: ['id', 'promise'],
    samples: ({ view }) => view.weaknesses.map(({ id, promise }) => [{ id, promise }, 1]),
  },
  {
    name: 'object_held_since_timestamp_seconds',
    help: 'One series for each object that is not served as written: since when, in Unix time.',
    labels: ['fleet', 'namespace', 'kind', 'name', 'state'],
    samples: ({ view }) =>
      view.fleets.flatMap(({ name: fleet, holds }) =>
        holds.map(({ key, state, since }): Sample => [{ fleet, ...parseKey(key), state }, since / 1000]),
      ),
  },
  {
    name: 'certificate_expiry_timestamp_seconds',
    help: 'One series for each certificate that the gateways are given: when it expires, in Unix time.',
    labels: ['fleet', 'namespace', 'kind', 'name'],
    samples: ({ expiries }) =>
      expiries.map(({ fleet, key, notAfter }) => [{ fleet, ...parseKey(key) }, notAfter / 1000]),
  },
  {
    name: 'pushes_held',
    help: '1 while no edit may be pushed.',
    labels: ['fleet'],
    samples: ({ view }) => view.fleets.map(({ name, pushesHeld }) => [{ fleet: name }, pushesHeld ? 1 : 0]),
  },
  {
    name: 'status_backlog',
    help: 'Objects whose status is waiting to be written.',
    labels: ['fleet'],
    samples: ({ view }) => view.fleets.map(({ name, statusBacklog }) => [{ fleet: name }, statusBacklog]),
  },
];
