import type { Core } from '../../machines/core.ts';
import { describeKey, parseKey, type ObjectKey } from '../../model/keys.ts';
import type { Fault } from '../../model/overlay.ts';
import type { Hold } from '../../model/verdict.ts';
import type { CoreView } from '../../model/view.ts';
import { isFailing } from '../faults.ts';
import type { History } from '../history.ts';
import { isRoute } from '../keys.ts';
import { showEntity } from '../plans.ts';
import { firstAndCount, listNames } from '../text.ts';
import { pluginsOfRoute } from '../trace/live.ts';
import type { Explanation, Link } from '../types.ts';
import { describeCondition, describeFault, effectOfWarning, fixFor } from '../wording.ts';
import { chainOfHold, chainOfNodes, chainOfRecovery, editsOf, inOrder, linkOfWarning, pastIncidents } from './chain.ts';
import { factsAbout } from './facts.ts';
import { summarise, type Summary } from './summary.ts';

/** Why an object is or is not serving. It only reads the core. */
export function explain(core: Core, history: History, key: ObjectKey): Explanation {
  const facts = factsAbout(core, key);
  const { view, fleet, fleetView, object, verdict, hold, output, conditions, dependsOn, nodes, holdsBack } = facts;
  const { holdOf } = facts;
  const { fixes = [], ...summary } = summarise(facts);
  const warnings = verdict?.warnings ?? [];
  const culprits = new Set([key, ...(hold?.faults ?? []).map(({ culprit }) => culprit)]);

  function chainOf(held: Hold): Link[] {
    const users = new Set([held.key, ...held.faults.map(({ culprit }) => culprit)]);
    const secrets = dependsOn.filter((each) => parseKey(each.key).kind === 'Secret' && users.has(each.via ?? key));
    const since = holdOf(held.key)?.since;
    const related = secrets.map((each) => each.key);
    return chainOfHold(history, held, since, related);
  }

  // A warning's cause lies elsewhere: in something that is held back itself, or was deleted.
  const heldOthers = [...new Set(warnings.map(({ culprit }) => culprit))].flatMap((other) =>
    culprits.has(other) ? [] : (holdOf(other) ?? []),
  );
  const missing = dependsOn.filter((each) => each.state === 'missing' && !culprits.has(each.key));
  const parts = [
    ...(hold ? chainOf(hold) : object ? chainOfRecovery(history, key) : editsOf(history, [key])),
    ...heldOthers.flatMap(chainOf),
    ...editsOf(history, warnings.length > 0 ? missing.map((each) => each.key) : []),
    ...warnings
      .filter(({ culprit }) => heldOthers.every((other) => other.key !== culprit))
      .map((warning) => linkOfWarning(history, key, warning)),
  ];
  const story = [...pastIncidents(history, key), ...parts];
  const causes = story.every(({ seq }) => seq !== undefined) ? inOrder(story) : story;
  const unmet = hold || warnings.length > 0 ? [] : conditions.filter(isFailing);
  const failures = [...new Set(facts.failures.map(({ text }) => text))];
  const needed = new Set([...culprits, ...dependsOn.map((each) => each.key)]);
  const paused = view.pause?.heldEdits.filter((each) => each !== key && needed.has(each)).map(describeKey) ?? [];
  const flaws = [
    ...warnings.map((warning) => describeWarning(key, warning)),
    ...unmet.map((each) => `it has ${each.type}=False: ${describeCondition(each)}`),
  ];
  const fixForWarning = (warning: Fault): string | undefined =>
    fixFor(core.object(warning.culprit) ? warning : { ...warning, kind: 'missing' });
  return {
    key,
    at: view.at,
    ...qualified(summary, key, failures, flaws),
    failures,
    ...(object && object.generation > 0 && { generation: object.generation }),
    ...standbyOf(view, 'fixed' in fleet.settings.fleet),
    chain: [
      ...causes,
      ...paused.map((other) => ({ text: `It depends on ${other}, which has a paused edit` })),
      ...(holdsBack.length > 0 ? [{ text: `It holds back ${listNames(holdsBack.map(describeKey))}` }] : []),
      ...(fleetView.pushesHeld ? [{ text: `No change is being pushed: ${fleetView.pushesHeld}` }] : []),
      ...chainOfNodes(
        history,
        nodes.filter(({ state }) => state !== 'terminating'),
        object?.generation,
      ),
    ],
    fixes: [
      ...new Set([
        ...(paused.length > 0 ? [`Run "lockstep resume" for the edit to ${listNames(paused)} to take effect`] : []),
        ...fixes,
        ...warnings.flatMap((warning) => fixForWarning(warning) ?? []),
        ...unmet
          .filter(({ reason }) => reason !== 'NotAccepted')
          .map((each) => `Resolve ${each.reason}: ${describeCondition(each)}`),
        ...facts.failures.flatMap(({ fix }) => fix ?? []),
      ]),
    ],
    plugins: isRoute(key) ? pluginsOfRoute(core, key) : [],
    conditions,
    entities: output.entities.map(showEntity),
    dependsOn,
    holdsBack,
    nodes,
  };
}

function describeWarning(key: ObjectKey, warning: Fault): string {
  return `${effectOfWarning(key, warning) ?? 'it has a warning'}: ${describeFault(warning, key)}`;
}

/** That requests fail is said first. The summary of a route that is closed or refused does so already. */
function qualified(summary: Summary, key: ObjectKey, failures: readonly string[], flaws: readonly string[]): Summary {
  const { standing, verdict } = summary;
  if (failures.length === 0 || standing === 'closed' || standing === 'refused')
    return standing === 'serving' && flaws.length > 0
      ? { standing, verdict: `${verdict}, but ${firstAndCount(flaws)}` }
      : summary;
  const failing = `Requests to ${describeKey(key)} fail: ${firstAndCount(failures)}`;
  if (standing === 'serving' || standing === 'in-use') return { standing: 'failing', verdict: failing };
  return { standing, verdict: `${failing}. ${verdict}` };
}

function standbyOf(
  { leadership: { leading, leader, error } }: CoreView,
  pushes: boolean,
): Pick<Explanation, 'standby'> {
  if (leading) return {};
  const text = leader
    ? pushes
      ? `This replica speaks for its own gateways only. The leader is ${leader}, which writes status.`
      : `This replica is a standby. The leader is ${leader}: ask it about pushes and rejections.`
    : `This replica does not lead, and knows of no leader${error ? `: ${error}` : '.'}`;
  return { standby: { ...(leader && { leader }), text } };
}
