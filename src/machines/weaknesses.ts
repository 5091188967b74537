import { describeKey } from '../model/keys.ts';
import { READINESS_GATE } from '../model/node.ts';
import type { Weakness } from '../model/notes.ts';
import type { Brake } from './brake/index.ts';
import type { Fleet } from './fleet.ts';
import { lifecycleOf } from './gateway/summary.ts';
import type { Watches } from './watches.ts';

const NO_TRAFFIC_BEFORE_CONFIG = 'no traffic before config';

/** The promises that the set-up weakens just now, each once. */
export function weaknessesOf(fleets: readonly Fleet[], watches: Watches, brake: Brake): Weakness[] {
  const all = [
    ...fleets.flatMap((fleet) => weaknessesOfFleet(fleet, watches.denial('ledger', fleet.name))),
    ...weaknessesOfTenants(watches.denial('objects')),
    ...weaknessesOfBrake(
      brake.trouble ?? watches.denial('brake') ?? watches.denial('history') ?? watches.denial('left-alone'),
    ),
  ];
  return all.filter(({ id }, place) => all.findIndex((other) => other.id === id) === place);
}

function weaknessesOfTenants(namespacesDenied: string | undefined): Weakness[] {
  if (!namespacesDenied) return [];
  return [
    {
      id: 'namespaces-forbidden',
      promise: 'tenants are kept apart',
      problem: `no host is reserved, and a listener that selects namespaces by label takes no route: ${namespacesDenied}`,
      remedy: 'grant list and watch on namespaces',
    },
  ];
}

function weaknessesOfBrake(trouble: string | undefined): Weakness[] {
  if (!trouble) return [];
  return [
    {
      id: 'brake-unusable',
      promise: 'the brake holds until it is released',
      problem: `a pause may go unnoticed, or it and the history may not outlast a restart: ${trouble}`,
      remedy:
        "grant list and watch on the gateways' pods and the brake's ConfigMap and Secrets, and create and update on those Secrets",
    },
  ];
}

/** `ledgerDenied` is why the ledger cannot be read, if it cannot. */
function weaknessesOfFleet(fleet: Fleet, ledgerDenied: string | undefined): Weakness[] {
  const nodes = fleet.nodes.snapshots.filter((node) => lifecycleOf(node) === 'ready').map(({ context }) => context);
  const ungated = nodes.find(({ member, gate }) => member.pod && gate === 'absent');
  const denied = nodes.find(({ gateError }) => gateError?.reason === 'forbidden');
  const unconfirmed = nodes.find(({ unconfirmedWhy }) => unconfirmedWhy !== undefined);
  const reloaded = nodes.find(({ facts }) => facts?.whyNoDeltas);
  const { ledgerError, unsaved } = fleet.reporting.context;
  const noRoom =
    unsaved.length > 0 ? `there is no room for ${unsaved.slice(0, 3).map(describeKey).join(', ')}` : undefined;
  const ledgerProblem = ledgerDenied ?? (ledgerError?.reason === 'forbidden' ? ledgerError.message : noRoom);

  const found: (Weakness | undefined | '')[] = [
    ungated && {
      id: 'no-readiness-gate',
      promise: NO_TRAFFIC_BEFORE_CONFIG,
      problem: `pod ${ungated.member.name} has no readiness gate, so it can turn Ready while it still answers 404`,
      remedy: `add "readinessGates: [{ conditionType: ${READINESS_GATE} }]" to the gateway pods`,
    },
    denied && {
      id: 'gate-forbidden',
      promise: NO_TRAFFIC_BEFORE_CONFIG,
      problem: `the readiness gate cannot be set, so pods that list it stay unready: ${denied.gateError?.message}`,
      remedy: 'grant get on pods and update on pods/status in the namespace of the gateways',
    },
    unconfirmed && {
      id: 'marker-unreadable',
      promise: NO_TRAFFIC_BEFORE_CONFIG,
      problem: `a wait stands in for the marker on ${unconfirmed.member.name}: ${unconfirmed.unconfirmedWhy}`,
      remedy: 'let the controller reach a proxy port of each gateway',
    },
    reloaded && {
      id: 'deltas-refused',
      promise: 'a change costs what it changes',
      problem: `${reloaded.member.name} has the lockstep plugin but is reloaded for each change: ${reloaded.facts?.whyNoDeltas}`,
      remedy: "run Kong 3.9 with this controller's version of the plugin, and replace the pod",
    },
    ledgerProblem && {
      id: 'ledger-unusable',
      promise: 'a restart changes nothing that is served',
      problem: `the ledger is not kept in full, so a restart closes what is retained: ${ledgerProblem}`,
      remedy: "fix the retained objects, and grant list, watch, create and update on the ledger's ConfigMap and Secret",
    },
    fleet.reporter.weakness,
  ];
  return found.flatMap((weakness) => weakness || []);
}
