import type { Core } from '../machines/core.ts';
import type { Order } from '../model/brake.ts';
import type { ObjectKey } from '../model/keys.ts';
import type { Weakness } from '../model/notes.ts';
import type { GatewayView } from '../model/view.ts';
import { RouteFailures } from './failures.ts';
import { healthOf } from './health.ts';
import { provisioningFailure } from './provisioned.ts';
import { firstAndCount } from './text.ts';
import type { Health } from './types.ts';
import { describeFault, effectOfHold } from './wording.ts';

/** The first few, and how many there are. */
interface Some<T> {
  readonly total: number;
  readonly items: readonly T[];
}

interface Trouble {
  readonly key: ObjectKey;
  readonly text: string;
}

/** What `lockstep status` prints. Plain JSON. */
export interface Status {
  readonly at: number;
  readonly verdict: Health;
  readonly leader?: string;
  /** The gateways in trouble come first. */
  readonly fleets: Some<{ readonly name: string; readonly revision?: number; readonly gateways: Some<GatewayView> }>;
  readonly held: Some<Trouble & { readonly since: number }>;
  /** The routes whose requests fail, and that are not held back. */
  readonly failing: Some<Trouble>;
  /** The Gateways whose pods and Services cannot be made or updated. */
  readonly unprovisioned: Some<Trouble>;
  readonly pause?: { readonly since: number; readonly orders: readonly Order[]; readonly edits: Some<ObjectKey> };
  readonly weaknesses: readonly Weakness[];
}

const MOST_LISTED = 20;

function some<T, U>(all: readonly T[], show: (item: T) => U): Some<U> {
  return { total: all.length, items: all.slice(0, MOST_LISTED).map(show) };
}

const isWell = ({ activity, podReady }: GatewayView): number => Number(activity === 'serving' && podReady);

export function statusOf(core: Core, at: number): Status {
  const view = core.view();
  const { leadership, pause, weaknesses } = view;
  const holds = new Map(view.fleets.flatMap((fleet) => fleet.holds).map((hold) => [hold.key, hold]));
  const failing = core.fleets
    .map((fleet) => new RouteFailures(fleet))
    .flatMap((failures) => failures.keys().flatMap((key) => (holds.has(key) ? [] : { key, failures })));
  const unwell = ({ gateways }: (typeof view.fleets)[number]): number => Number(!gateways.every(isWell));
  return {
    at,
    verdict: healthOf(core, view).verdict,
    leader: leadership.leader,
    fleets: some(
      view.fleets.toSorted((a, b) => unwell(b) - unwell(a)),
      ({ name, revision, gateways }) => ({
        name,
        revision,
        gateways: some(
          gateways.toSorted((a, b) => isWell(a) - isWell(b)),
          (gateway) => gateway,
        ),
      }),
    ),
    held: some(
      [...holds.values()].sort((a, b) => b.since - a.since),
      (hold) => {
        const causes = hold.faults.map((fault) => describeFault(fault, hold.key));
        return { key: hold.key, since: hold.since, text: `${effectOfHold(hold)}: ${firstAndCount(causes)}` };
      },
    ),
    failing: some(failing, ({ key, failures }) => ({
      key,
      text: firstAndCount(failures.of(key).map(({ text }) => text)),
    })),
    unprovisioned: some(
      core.fleets.flatMap((fleet) => provisioningFailure(fleet) ?? []),
      (one) => one,
    ),
    pause: pause && { since: pause.since, orders: pause.orders, edits: some(pause.heldEdits, (key) => key) },
    weaknesses,
  };
}
