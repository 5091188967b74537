import type { Core } from '../../machines/core.ts';
import { Affected } from '../../model/affected.ts';
import { describeKey, objectKey, parseKey } from '../../model/keys.ts';
import type { ObjectKey } from '../../model/keys.ts';
import { ALL_KINDS, KINDS } from '../../model/kinds.ts';
import type { Kind } from '../../model/kinds.ts';
import type { ClusterObject } from '../../model/objects/index.ts';
import type { Fault } from '../../model/overlay.ts';
import type { Settings } from '../../model/settings.ts';
import type { Hold } from '../../model/verdict.ts';
import type { CoreView, FleetView } from '../../model/view.ts';
import type { History } from '../history.ts';
import { showEntity } from '../plans.ts';
import { dependenciesOf, isRead } from './dependencies.ts';
import { conditionsOf, nodeStanding, yieldOf } from './facts.ts';
import { describeFault, editsOf, effectOf, effectOfWarning, fixFor, inOrder, listed } from './story.ts';
import { storyOfHold, storyOfNodes, storyOfRecovery, storyOfWarning } from './story.ts';
import type { Explanation, Link, NodeStanding, ShownCondition } from './types.ts';

type Ruling = Pick<Explanation, 'standing' | 'verdict'> & { readonly fixes?: readonly string[] };

const NO_PARENT = 'none of its parentRefs names a Gateway of this controller';

const WHY_NOT_OURS: Partial<Record<Kind, string>> = {
  HTTPRoute: NO_PARENT,
  GRPCRoute: NO_PARENT,
  TCPRoute: NO_PARENT,
  TLSRoute: NO_PARENT,
  UDPRoute: NO_PARENT,
  BackendTLSPolicy: 'no HTTPRoute or GRPCRoute of this controller has one of its targets as a backend',
  ListenerSet: 'its parentRef names no Gateway of this controller',
  Gateway: "its GatewayClass is not this controller's, or --gateway-to-reconcile names another Gateway",
  GatewayClass: 'its controllerName is not that of --gateway-api-controller-name',
  Ingress: 'its class is not that of --ingress-class',
  KongVault: 'its kubernetes.io/ingress.class annotation is not that of --ingress-class',
  KongConsumer: 'its kubernetes.io/ingress.class annotation is not that of --ingress-class',
};

/** These are looked up as a group, so the graph does not tell which one of them counted. */
const ALWAYS_IN_FORCE: readonly Kind[] = ['ReferenceGrant', 'IngressClass', 'Namespace'];

/** Reads `KIND/NAMESPACE/NAME`, or `KIND/NAME` for a kind with no namespace. The kind may be plural, in any case. */
export function parseObjectKey(text: string): ObjectKey {
  const [given = '', ...rest] = text.split('/');
  const kind = ALL_KINDS.find((each) => [each.toLowerCase(), KINDS[each].plural].includes(given.toLowerCase()));
  if (!kind) throw new Error(`"${given}" is not a kind that Lockstep reads: use one of ${ALL_KINDS.join(', ')}`);
  const { namespaced } = KINDS[kind];
  const [namespace = '', name, ...excess] = !namespaced && rest.length === 1 ? ['', ...rest] : rest;
  if (name && excess.length === 0 && namespaced === (namespace !== '')) return objectKey(kind, namespace, name);
  throw new Error(`"${text}" does not name an object: write ${kind}/${namespaced ? 'NAMESPACE/' : ''}NAME`);
}

/** Why an object is or is not serving. It only reads the core. */
export function explain(core: Core, history: History, key: ObjectKey): Explanation {
  const view = core.view();
  const fleet = core.fleetOf(key);
  const fleetView = view.fleets[core.fleets.indexOf(fleet)] as FleetView;
  const { compiler } = fleet;
  const object = core.object(key);
  const { verdict, hold } = compiler.finding(key);
  const yielded = yieldOf(fleet, key);
  const conditions = conditionsOf(fleet, verdict);
  const dependsOn = object ? dependenciesOf(compiler, key, yielded.uses) : [];
  const takesEffect = yielded.entities.length > 0 || yielded.fragments.length > 0;
  const nodes = takesEffect || hold ? fleetView.gateways.map((gateway) => nodeStanding(fleet, gateway, key)) : [];
  const holdsBack = new Affected(fleetView.holds).dependantsOf(key);
  const name = describeKey(key);

  function rule(): Ruling {
    if (!fleet.loaded) return stillLoading(view, name);
    if (view.pause?.heldEdits.includes(key)) {
      const verdict = `${name} has an edit that is held by the pause: ${view.pause.reason}`;
      return {
        standing: 'pending',
        verdict,
        fixes: ['Run "lockstep resume". Until then it is served as before the pause'],
      };
    }
    if (hold) {
      const causes = [...new Set(hold.faults.map((fault) => describeFault(fault, key)))];
      const more = causes.length > 1 ? ` (and ${causes.length - 1} more)` : '';
      const fixes = hold.faults.flatMap((fault) => fixFor(fault) ?? []);
      return { standing: hold.state, verdict: `${name} ${effectOf(hold)}: ${causes[0]}${more}`, fixes };
    }
    if (!object) return absent(view, key, holdsBack.length > 0 || isRead(compiler, key));
    if (fleetView.revision === undefined && verdict) return onItsWay(fleetView, name, []);
    if (nodes.some(({ serves }) => serves !== 'nothing') && yielded.fragments.length > 0)
      return onItsWay(fleetView, name, nodes);
    const refusal = conditions.find((each) => isTrouble(each) && !each.scope?.startsWith('listener'));
    if (refusal && !takesEffect) return { standing: 'refused', verdict: `${name} is not served: ${wordsOf(refusal)}` };
    if (yielded.fragments.length > 0) return onItsWay(fleetView, name, nodes);
    if (verdict?.status ?? (takesEffect || isRead(compiler, key) || ALWAYS_IN_FORCE.includes(object.kind))) {
      return { standing: 'in-use', verdict: `${name} is in force, and nothing holds it back` };
    }
    if (listsGateways(fleet.settings, object)) {
      return { standing: 'in-use', verdict: `${name} is where this controller finds its gateways` };
    }
    const why = WHY_NOT_OURS[object.kind];
    const words = why ? `is not ours: ${why}` : 'is not in use: nothing that this controller serves refers to it';
    return { standing: 'unused', verdict: `${name} ${words}` };
  }

  const { fixes = [], ...ruling } = rule();
  const warnings = verdict?.warnings ?? [];
  const culprits = new Set([key, ...(hold?.faults ?? []).map(({ culprit }) => culprit)]);

  function storyOf(held: Hold): Link[] {
    const users = new Set([held.key, ...held.faults.map(({ culprit }) => culprit)]);
    const secrets = dependsOn.filter((each) => parseKey(each.key).kind === 'Secret' && users.has(each.via ?? key));
    const since = fleetView.holds.find((each) => each.key === held.key)?.since;
    const related = secrets.map((each) => each.key);
    return storyOfHold(history, held, since, related);
  }

  // A warning's cause lies elsewhere: in something that is held back itself, or was deleted.
  const heldOthers = [...new Set(warnings.map(({ culprit }) => culprit))].flatMap((other) =>
    culprits.has(other) ? [] : (compiler.finding(other).hold ?? []),
  );
  const missing = dependsOn.filter((each) => each.state === 'missing' && !culprits.has(each.key));
  const parts = [
    ...(hold ? storyOf(hold) : object ? storyOfRecovery(history, key) : editsOf(history, [key])),
    ...heldOthers.flatMap(storyOf),
    ...editsOf(history, warnings.length > 0 ? missing.map((each) => each.key) : []),
    ...warnings
      .filter(({ culprit }) => heldOthers.every((other) => other.key !== culprit))
      .map((warning) => storyOfWarning(history, key, warning)),
  ];
  const story = parts.every(({ seq }) => seq !== undefined) ? inOrder(parts) : parts;
  const unmet = hold || warnings.length > 0 ? [] : conditions.filter(isTrouble);
  const noTargets = lacksTargets(yielded.entities);
  const needed = new Set([...culprits, ...dependsOn.map((each) => each.key)]);
  const paused = view.pause?.heldEdits.filter((each) => each !== key && needed.has(each)).map(describeKey) ?? [];
  const [flaw, ...otherFlaws] = [
    ...warnings.map((warning) => flawOf(key, warning)),
    ...noTargets.map((upstream) => `${upstream} has no ready endpoint`),
    ...unmet.map((each) => `it has ${each.type}=False: ${wordsOf(each)}`),
  ];
  const more = otherFlaws.length > 0 ? ` (and ${otherFlaws.length} more)` : '';
  const fixForWarning = (warning: Fault): string | undefined =>
    fixFor(core.object(warning.culprit) ? warning : { ...warning, kind: 'missing' });
  return {
    key,
    at: view.at,
    ...ruling,
    ...(flaw && ruling.standing === 'serving' && { verdict: `${ruling.verdict}, but ${flaw}${more}` }),
    ...(object && object.generation > 0 && { generation: object.generation }),
    ...standbyOf(view, 'fixed' in fleet.settings.fleet),
    chain: [
      ...story,
      ...paused.map((other) => ({ text: `It depends on ${other}, which has an edit that is held by the pause` })),
      ...noTargets.map((upstream) => ({ text: `Upstream ${upstream} has no ready endpoint, so its requests fail` })),
      ...(holdsBack.length > 0 ? [{ text: `It holds back ${listed(holdsBack.map(describeKey))}` }] : []),
      ...(fleetView.pushesHeld ? [{ text: `No change is being pushed: ${fleetView.pushesHeld}` }] : []),
      ...storyOfNodes(
        history,
        nodes.filter(({ state }) => state !== 'terminating'),
      ),
    ],
    fixes: [
      ...new Set([
        ...(paused.length > 0 ? [`Run "lockstep resume" for the edit to ${listed(paused)} to take effect`] : []),
        ...fixes,
        ...warnings.flatMap((warning) => fixForWarning(warning) ?? []),
        ...unmet
          .filter(({ reason }) => reason !== 'NotAccepted')
          .map((each) => `Resolve ${each.reason}: ${wordsOf(each)}`),
        ...noTargets.map((upstream) => `Bring up a ready pod behind ${upstream}`),
      ]),
    ],
    conditions,
    entities: yielded.entities.map(showEntity),
    dependsOn,
    holdsBack,
    nodes,
  };
}

function listsGateways({ fleet }: Settings, object: ClusterObject): boolean {
  if ('fixed' in fleet || object.namespace !== fleet.discovery.namespace) return false;
  const service = object.kind === 'EndpointSlice' ? object.serviceName : object.kind === 'Service' && object.name;
  return service === fleet.discovery.name;
}

function flawOf(key: ObjectKey, warning: Fault): string {
  return `${effectOfWarning(key, warning) ?? 'it has a warning'}: ${describeFault(warning, key)}`;
}

function lacksTargets(entities: ReturnType<typeof yieldOf>['entities']): string[] {
  const targeted = new Set(entities.map(({ body }) => body['upstream']));
  const isUsed = (name: unknown): boolean => entities.some(({ body }) => body['host'] === name);
  return entities
    .filter(({ section, body }) => section === 'upstreams' && isUsed(body['name']) && !targeted.has(body.id))
    .map(({ body }) => body['name'] as string);
}

function isTrouble({ type, status }: ShownCondition): boolean {
  return status === 'False' && ['Accepted', 'ResolvedRefs', 'Programmed'].includes(type);
}

function wordsOf({ scope, message, reason }: ShownCondition): string {
  return `${message || reason}${scope ? ` (${scope})` : ''}`;
}

function stillLoading({ readiness }: CoreView, name: string): Ruling {
  const fixes = readiness.filter(({ ok }) => !ok).map((check) => `Wait for, or mend, ${check.name}: ${check.detail}`);
  return { standing: 'loading', verdict: `${name} has not been judged: the controller is still loading`, fixes };
}

function absent({ watches }: CoreView, key: ObjectKey, needed: boolean): Ruling {
  const name = describeKey(key);
  const { kind } = parseKey(key);
  if (!watches.some(({ id }) => id.split('/')[0] === kind)) {
    return { standing: 'unknown', verdict: `${name} is unknown: this controller does not watch ${KINDS[kind].plural}` };
  }
  const verdict = `${name} is unknown: it does not exist, or lies outside what this controller watches`;
  return { standing: 'unknown', verdict, fixes: needed ? [`Create ${name}: something refers to it`] : [] };
}

function onItsWay({ pushesHeld, gateways }: FleetView, name: string, nodes: readonly NodeStanding[]): Ruling {
  const counted = nodes.filter(({ takesTraffic }) => takesTraffic);
  const behind = counted.filter(({ serves }) => serves !== 'current');
  const tally = `${counted.length - behind.length} of ${counted.length} gateway${counted.length === 1 ? '' : 's'}`;
  if (counted.length > 0 && behind.length === 0)
    return { standing: 'serving', verdict: `${name} is served as written by ${tally}` };

  const state =
    counted.length > 0
      ? `${tally} ${counted.length - behind.length === 1 ? 'serves' : 'serve'} it as written`
      : 'no gateway serves it yet';
  const troubled = gateways.filter(({ lastError, activity }) => lastError && activity !== 'serving');
  const fixes = [
    ...(pushesHeld ? [`Let pushes go on: ${pushesHeld}`] : []),
    ...(gateways.length === 0 ? ['Start a gateway, or check --kong-admin-svc: none has been found'] : []),
    ...troubled.map((gateway) => `Look at gateway ${gateway.name}: ${gateway.lastError?.message}`),
  ];
  return { standing: 'pending', verdict: `${name} is accepted, but ${state}`, fixes };
}

function standbyOf({ leadership: { leading, holder } }: CoreView, pushes: boolean): Pick<Explanation, 'standby'> {
  if (leading) return {};
  const text = holder
    ? pushes
      ? `This replica speaks for its own gateways only. The leader is ${holder}, which writes status.`
      : `This replica is a standby. The leader is ${holder}: ask it about pushes and rejections.`
    : 'This replica does not lead, and knows of no leader.';
  return { standby: { ...(holder && { leader: holder }), text } };
}
