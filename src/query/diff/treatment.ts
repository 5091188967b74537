// How two configurations treat one request, and the difference in a team's words.
import { dequal } from 'dequal/lite';
import { groupBy } from '../../model/group.ts';
import { describeKey, parseKey, type ObjectKey } from '../../model/keys.ts';
import { sortedUnique } from '../../model/order.ts';
import type { Entity } from '../../model/plan.ts';
import { listNames } from '../text.ts';
import { describeBackend, forwardedOf, sharesOf } from '../trace/backends.ts';
import type { Parts } from '../trace/configuration.ts';
import { headerChangesOf, type Answer, type Handling, type Outgoing } from '../trace/handling.ts';
import { filtersOf, guardsAmong, typeOf } from '../trace/plugins.ts';
import type { Request } from '../trace/request.ts';
import type { Rule } from '../trace/rules.ts';
import { describeAnswer } from '../trace/summary.ts';
import { pluginChanges } from './plugins.ts';
import type { Change, Side } from './types.ts';

export interface Treatment extends Handling {
  readonly side: Side;
  readonly parts?: Parts;
  readonly rule?: Rule;
}

type Forward = Treatment & { readonly parts: Parts; readonly outgoing: Outgoing };

const isForward = (treatment: Treatment): treatment is Forward => treatment.outgoing !== undefined;

const isUnmatched = ({ answer }: Treatment): boolean => answer?.status === 404 && answer.why !== 'plugin';

/** Equal for answers of one kind. */
export function verbOf({ answer }: Treatment): string {
  if (!answer) return 'is forwarded';
  if (answer.why === 'redirect') return `is redirected with ${answer.status}`;
  if (answer.status) return `gets ${answer.status}`;
  return answer.why === 'plugin' ? 'is answered by a plugin' : 'is refused';
}

const backendsOf = ({ parts, outgoing }: Forward): string[] => sharesOf(parts, outgoing).map(describeBackend).sort();

function causeOf({ side, parts, rule }: Treatment, answer: Answer): string {
  return describeAnswer(side.served.translated, answer, parts?.route, rule).replace(/^[^:]*: /, '');
}

function outcomeChanges(before: Treatment, after: Treatment, request: Request): Change[] {
  const [was, is] = [verbOf(before), verbOf(after)];
  const { answer } = after;
  if (was === is) {
    const detail = `${before.answer?.location} becomes ${answer?.location}`;
    return before.answer?.location === answer?.location ? [] : [{ text: 'is redirected elsewhere', detail }];
  }
  const detail = `before, it ${was.replace(/^is/, 'was').replace(/^gets/, 'got')}`;
  if (answer)
    return [
      {
        text: is.replace(/^is/, 'is now').replace(/^gets/, 'now gets'),
        detail: `${causeOf(after, answer)}; ${detail}`,
      },
    ];
  const guards = guardsAmong(after.plugins, request).map(typeOf);
  const behind = guards.length > 0 ? `behind ${guards.join(', ')}` : 'with no guard';
  return [{ text: `now reaches ${listNames(backendsOf(after as Forward))}, ${behind}`, detail }];
}

function ownerChanges(before: Treatment, after: Treatment): Change[] {
  const [was, is] = [before, after].map((one) => (isUnmatched(one) ? undefined : one.rule?.route.key));
  if (!was || !is || parseKey(was).namespace === parseKey(is).namespace) return [];
  return [{ text: `passes from ${describeKey(was)} to ${describeKey(is)}`, risk: 'other namespace' }];
}

function backendChanges(before: Forward, after: Forward): Change[] {
  const [was, is] = [backendsOf(before), backendsOf(after)];
  if (dequal(was, is)) return [];
  const namespacesOf = (all: readonly string[]): string[] => all.map((one) => one.split('/')[0] as string);
  const isElsewhere = namespacesOf(is).some((one) => !namespacesOf(was).includes(one));
  const portless = (all: readonly string[]): string[] => all.map((one) => one.replace(/:\d+/, ''));
  const [from, to] = dequal(portless(was), portless(is)) ? [was, is] : [portless(was), portless(is)];
  return [
    { text: `moves from ${listNames(from)} to ${listNames(to)}`, ...(isElsewhere && { risk: 'other namespace' }) },
  ];
}

/** One form, whether a filter or a transformer makes the changes. */
function headerEdits(changes: readonly Partial<Outgoing['headerChanges'][number]>[]): string[] {
  const edits = changes.flatMap(({ remove = [], set = [], add = [] }) => [
    ...remove.map((name) => `remove ${name.toLowerCase()}`),
    ...set.map(({ name, value }) => `set ${name.toLowerCase()}: ${value}`),
    ...add.map(({ name, value }) => `add ${name.toLowerCase()}: ${value}`),
  ]);
  return edits.filter((edit) => !edit.startsWith('set host:')).sort();
}

function settingsOf({ service, upstream, route }: Parts): Record<string, unknown> {
  const { request_buffering, response_buffering } = route.body;
  const all = Object.entries({ ...service?.body, ...upstream?.body, request_buffering, response_buffering });
  return Object.fromEntries(all.filter(([field]) => !/^(id|name|tags|host|host_header|port|path)$/.test(field)));
}

function clientCheckChanges(before: Forward, after: Forward): Change[] {
  const [had = [], has = []] = [before, after].map(({ outgoing }) =>
    outgoing.entrances?.filter(({ authorities }) => authorities),
  );
  if (dequal(had, has)) return [];
  if (had.some(({ port }) => has.every((other) => other.port !== port)))
    return [{ text: 'no longer needs a client certificate', risk: 'loses a guard' }];
  return [{ text: had.length < has.length ? 'now needs a client certificate' : 'needs a certificate of other CAs' }];
}

function forwardChanges(before: Forward, after: Forward, request: Request): Change[] {
  const [one, other] = [before, after].map(({ parts, outgoing }) => ({ ...parts, plugins: undefined, outgoing }));
  if (dequal(one, other)) return [];
  const backends = backendChanges(before, after);
  const compared = (text: string, read: (side: Forward) => string): Change[] => {
    const [was, is] = [read(before), read(after)];
    return was === is ? [] : [{ text, detail: `${was || 'nothing'} becomes ${is || 'nothing'}` }];
  };
  const sent = ({ parts, outgoing }: Forward) => forwardedOf(parts, request, outgoing);
  const [had, has] = [settingsOf(before.parts), settingsOf(after.parts)];
  const settings = Object.keys({ ...had, ...has }).filter((field) => !dequal(had[field], has[field]));
  const endpointsOf = ({ parts }: Forward): string =>
    listNames(parts.targets?.entities.map(({ body }) => body['target'] as string) ?? [], Infinity);
  // An ExternalName may be that of another namespace's Service.
  const namespacesOf = (side: Forward): string[] =>
    [...endpointsOf(side).matchAll(/\.([\w-]+)\.svc\b/g)].map(([, name]) => name as string);
  const known = [...namespacesOf(before), after.rule?.route.origin.namespace];
  const withRisk = (change: Change): Change =>
    namespacesOf(after).every((one) => known.includes(one)) ? change : { ...change, risk: 'other namespace' };
  const paths = compared('reaches its backend with another path', (side) => sent(side).path);
  // Two groups may hold the same text in the example.
  const fillsInGroups = [before, after].some(({ outgoing }) => /\$\d/.test(outgoing.template ?? ''));
  return [
    ...clientCheckChanges(before, after),
    ...backends,
    ...(backends.length > 0 ? [] : compared('reaches other endpoints', endpointsOf).map(withRisk)),
    ...(paths.length > 0 || !fillsInGroups
      ? paths
      : compared('has its path rewritten in another way', ({ outgoing }) => outgoing.template ?? '')),
    ...compared('reaches its backend with another Host', (side) => sent(side).host ?? "the endpoint's address"),
    ...compared('reaches its backend with other headers', ({ outgoing }) =>
      headerEdits(outgoing.headerChanges).join(', '),
    ),
    ...(settings.length > 0 ? [{ text: `reaches its backend with another ${settings.join(', ')}` }] : []),
  ];
}

/** Lockstep's own filters that `Outgoing` does not show. */
function filterChanges(before: Treatment, after: Treatment): Change[] {
  function read({ plugins }: Treatment): Record<string, unknown> {
    const own = plugins.filter(({ body }) => !body['consumer']);
    const inPhase = (phase: string) =>
      groupBy(
        own.flatMap((one) => filtersOf(one, [phase])),
        ([name]) => name,
      );
    const [access, response] = [inPhase('access'), inPhase('header_filter')];
    const [changes, ofRequest] = [response, access].map((all) => (all.get('headers') ?? []).map(([, args]) => args));
    const transformers = own.filter((one) => typeOf(one) === 'response-transformer').map(headerChangesOf);
    const upstreams = (access.get('split')?.at(-1)?.[1]['shares'] ?? []) as readonly { upstream?: string }[];
    const shares = [ofRequest, changes].flatMap((all, phase) =>
      (all ?? [])
        .flatMap((args) => args['shares'] ?? [])
        .map((share, index) => JSON.stringify([phase, upstreams[index]?.upstream, share])),
    );
    return {
      'gets other response headers': headerEdits([...transformers, ...(changes ?? [])]),
      'is mirrored in another way': access.get('mirror'),
      'is retried in another way': access.get('retry'),
      'reaches its backend under other TLS settings': access.get('backend_tls'),
      'has other CORS rules': response.get('cors'),
      'has other header changes for one of its backends': shares.sort(),
    };
  }
  const [was, is] = [read(before), read(after)];
  return Object.keys(was).flatMap((text) => (dequal(was[text], is[text]) ? [] : { text }));
}

/** A closed rule has no plugins, so the guards that it asks for are told by name. */
function guardsNoLongerAsked({ answer, rule }: Treatment, after: Forward): Change[] {
  const asked = answer?.why === 'fails' && rule?.rule.plugins.length === 0 ? (rule.rule.guards ?? []) : [];
  const kept = after.rule?.rule.guards ?? [];
  const nameOf = (guard: string): string => guard.replace(/^.*\//, '');
  const lost = asked.map(nameOf).filter((name) => !kept.map(nameOf).includes(name));
  return kept.length < asked.length ? [{ text: `no longer needs ${lost.join(', ')}`, risk: 'loses a guard' }] : [];
}

function admissionChanges(before: Treatment, after: Treatment): Change[] {
  const keptOutOf = ({ side, parts }: Treatment): readonly string[] =>
    side.keptOut.get(parts?.route.owner as ObjectKey) ?? [];
  const [had, has] = [keptOutOf(before), keptOutOf(after)];
  const admitted = had.filter((one) => !has.includes(one) && after.side.tenants.has(one));
  const refused = has.filter((one) => !had.includes(one) && before.side.tenants.has(one));
  return [
    ...(admitted.length > 0
      ? [{ text: `now admits the consumers of ${listNames(admitted)}`, risk: 'loses a guard' } as const]
      : []),
    ...(refused.length > 0 ? [{ text: `no longer admits the consumers of ${listNames(refused)}` }] : []),
  ];
}

/** The gateway turns it away, as opposed to forwarding it, redirecting it, or leaving it to a user's plugin. */
const isRefused = ({ answer }: Treatment): boolean => !!answer && answer.why !== 'plugin' && answer.why !== 'redirect';

function chainChanges(before: Treatment, after: Treatment): Change[] {
  const chainOf = ({ answer, plugins }: Treatment): readonly Entity[] => (answer?.why === 'other port' ? [] : plugins);
  const isKnown = (consumer: unknown): boolean =>
    [before, after].every(({ side }) => side.configuration.find('consumers', consumer));
  const changes = pluginChanges(chainOf(before), chainOf(after), isKnown);
  // A request that gets nowhere has got past no guard.
  const getsThrough = isForward(after) || after.answer?.why === 'plugin';
  return getsThrough ? changes : changes.map(({ text, detail }) => ({ text, detail }));
}

/** Where it is refused on one side only, the plugins that it would have met say little, except for a guard that is gone. */
function guardChanges(before: Treatment, after: Treatment): Change[] {
  if (verbOf(before) === verbOf(after)) return [...chainChanges(before, after), ...filterChanges(before, after)];
  if (isRefused(after)) return [];
  if (!isRefused(before)) return before.plugins.length > 0 ? chainChanges(before, after) : [];
  return [
    ...(isForward(after) ? guardsNoLongerAsked(before, after) : []),
    ...chainChanges(before, after).filter(({ risk }) => risk),
  ];
}

export function changesBetween(before: Treatment, after: Treatment, request: Request): Change[] {
  const changes = [
    ...outcomeChanges(before, after, request),
    ...ownerChanges(before, after),
    ...guardChanges(before, after),
  ];
  if (!isForward(before) || !isForward(after)) return changes;
  const [had, has] = [before, after].map(({ plugins }) => sortedUnique(guardsAmong(plugins, request).map(typeOf)));
  const admissions = has?.length && dequal(had, has) ? admissionChanges(before, after) : [];
  return [...changes, ...admissions, ...forwardChanges(before, after, request)];
}
