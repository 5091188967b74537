import type { Translated } from '../../machines/compiler.ts';
import { describeKey, parseKey } from '../../model/keys.ts';
import { runsFilters, type Plan } from '../../model/plan.ts';
import type { Trace, TracedBackend } from '../../model/trace.ts';
import { faultsOfHold } from '../faults.ts';
import { firstAndCount, listNames } from '../text.ts';
import { describeFault, effectOfHold } from '../wording.ts';
import { forwardedOf, sharesOf, withEndpoints } from './backends.ts';
import { describeClientCheck } from './client-certificates.ts';
import { candidatesFor, Configuration } from './configuration.ts';
import { handle, SEALED, withoutRoute } from './handling.ts';
import { listenerFor, showCertificate } from './listener.ts';
import { findsNoCredentials, guardsAmong, inRunningOrder, isUsers, showPlugins, typeOf, waiverOf } from './plugins.ts';
import { describeRequest, isStream, type Request } from './request.ts';
import { Rivals } from './rivals.ts';
import { ruleBehind, showRule } from './rules.ts';
import { describeAnswer, describeForward, describeTie, faultsOfRule } from './summary.ts';

/** What one fleet serves, live or from manifests. */
export interface Served {
  readonly fleet: string;
  readonly plan: Plan;
  readonly translated: Translated;
  /** Manifests seldom have any, and a backend without them is then not taken to be down. */
  readonly hasEndpoints: boolean;
  /** Its Gateways are placeholders, whose listeners are made up. */
  readonly assumesGateways?: boolean;
  readonly revision?: number;
  readonly notes?: readonly string[];
}

const namesOf = (backends: readonly TracedBackend[]): string =>
  listNames(backends.map(({ service }) => describeKey(service)));

function traceInFleet(served: Served, configuration: Configuration, request: Request): Trace {
  const { fleet, plan, translated, revision } = served;
  const { flavor } = plan.profile;
  const candidates = candidatesFor(configuration, request);
  const match = configuration.route(request, candidates);
  const parts = match && configuration.partsOf(match.route);
  const { plugins, answer, outgoing } = parts ? handle(parts, match, request, flavor) : withoutRoute(request);
  const route = parts?.route;
  const isUnmatched = !route || answer?.status === 404 || (answer?.why === 'fails' && answer.status === 200);
  const rule = route && !isUnmatched ? ruleBehind(translated, route, request, flavor) : undefined;
  const tied = route && configuration.tiedWith(route, request, candidates);
  const rivals = new Rivals(translated, request, flavor);

  const forEveryone = plugins.filter(({ body }) => !body['consumer']);
  const beforeAnswer = answer?.by ? forEveryone.slice(0, forEveryone.indexOf(answer.by)) : forEveryone;
  const guards = [...describeClientCheck(outgoing?.entrances), ...guardsAmong(beforeAnswer, request).map(typeOf)];
  const unauthorized = beforeAnswer.find((plugin) => findsNoCredentials(plugin, request));

  const shares = parts && outgoing ? sharesOf(parts, outgoing) : [];
  const backends = parts && served.hasEndpoints ? withEndpoints(translated, parts, shares) : shares;
  const empty = backends.filter(({ endpoints }) => endpoints?.length === 0);
  const isDown = backends.length > 0 && empty.length === backends.length;
  const failing = [
    ...(route && outgoing?.invalidShare
      ? [
          `500 for ${Math.round(outgoing.invalidShare * 1000) / 10}%: ${firstAndCount(faultsOfRule(translated, route, rule))}`,
        ]
      : []),
    ...(runsFilters(plan.profile) && !isStream(request)
      ? empty.map((one) => `503 for ${one.percent}%: ${namesOf([one])} has no ready endpoint`)
      : []),
  ];
  const status = isStream(request) ? undefined : isDown ? 503 : answer?.status;
  const summary = answer
    ? describeAnswer(translated, { ...answer, status }, route, rule)
    : isDown
      ? `${status ?? 'Refused'}: there is no ready endpoint for ${namesOf(empty)}`
      : describeForward(
          backends.filter((one) => failing.length === 0 || !empty.includes(one)),
          guards,
          failing,
        );

  const hold = route && translated.finding(route.owner).hold;
  const hidden = plugins.filter((one) => isUsers(one) && /^request-transformer|-function$/.test(typeOf(one)));
  const isIngress = route && parseKey(route.owner).kind === 'Ingress';
  const hasListeners = !isIngress && !served.assumesGateways;
  const listener = hasListeners ? listenerFor(translated, request, rule?.route.key) : undefined;
  const lacksListener = hasListeners && !!rule && !listener;
  const notes = [
    ...(tied ? [describeTie(tied)] : []),
    ...(unauthorized ? [`This request has no credentials, so ${typeOf(unauthorized)} answers 401 first.`] : []),
    ...beforeAnswer.flatMap((plugin) => {
      const waiver = waiverOf(plugin, request.method);
      return waiver ? `${describeKey(plugin.owner)} does not stop this request, because of its ${waiver}.` : [];
    }),
    ...(hold?.state === 'retained'
      ? [
          `${describeKey(hold.key)} ${effectOfHold(hold)}: ${firstAndCount(faultsOfHold(hold).map((one) => describeFault(one, hold.key)))}`,
        ]
      : []),
    ...(outgoing
      ? hidden.map(({ owner }) => `${describeKey(owner)} may change the request further. Its text is ${SEALED}.`)
      : []),
    ...(lacksListener
      ? [
          `No listener of its Gateway has ${request.protocol} on port ${request.serverPort}, so this holds only if the request reaches Kong.`,
        ]
      : []),
    ...(served.notes ?? []),
  ];
  const terminatesTls = request.protocol === 'https' || route?.body.protocols.includes('tls');
  return {
    request: describeRequest(request),
    summary,
    status,
    location: answer?.location,
    unauthorized: unauthorized && typeOf(unauthorized),
    guards,
    fleet,
    flavor,
    revision,
    listener,
    ...(lacksListener && { lacksListener }),
    certificate: terminatesTls ? showCertificate(translated, configuration.certificateFor(request.sni)) : undefined,
    rule: rule && showRule(translated, rule),
    tiedWith: tied?.owner,
    beaten: rule ? rivals.beatenBy(rule) : [],
    misses: isUnmatched ? rivals.misses() : [],
    plugins: showPlugins(
      plugins.length > 0 ? inRunningOrder([...plugins, ...configuration.consumerPlugins], request.protocol) : [],
    ),
    forwarded: parts && outgoing && !isStream(request) ? forwardedOf(parts, request, outgoing) : undefined,
    backends,
    notes,
    reads: rivals.reads,
  };
}

/** For many requests to the same fleets, of which the shared one comes first. Throws one line if there is no such fleet. */
export function tracer(fleets: readonly Served[]): (request: Request, fleet?: string) => Trace {
  const all = fleets.map((served) => ({ served, configuration: new Configuration(served.plan) }));
  return (request, named) => {
    const traces = all
      .filter(({ served }) => served.fleet === (named ?? served.fleet))
      .map(({ served, configuration }) => traceInFleet(served, configuration, request));
    const matched = traces.filter(({ rule }) => rule);
    const best =
      matched.find(({ rule }) => rule?.host) ??
      matched[0] ??
      traces.find(({ listener }) => listener?.hostname) ??
      traces[0];
    if (!best)
      throw new Error(`there is no fleet "${named}": there are ${fleets.map(({ fleet }) => fleet).join(', ')}`);
    const others = matched.filter((one) => one !== best).map(({ fleet }) => fleet);
    const notes = others.length > 0 ? [`Other fleets have a rule for it too: ${listNames(others)}.`] : [];
    return { ...best, ...(others.length > 0 && { otherFleets: others }), notes: [...best.notes, ...notes] };
  };
}
