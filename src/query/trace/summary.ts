import type { Translated } from '../../machines/compiler.ts';
import { describeKey, parseKey } from '../../model/keys.ts';
import type { TracedBackend } from '../../model/trace.ts';
import { faultsOf } from '../faults.ts';
import { firstAndCount, listNames } from '../text.ts';
import { describeFault } from '../wording.ts';
import { describeBackend } from './backends.ts';
import type { KongRoute } from './configuration.ts';
import type { Answer } from './handling.ts';
import { isUsers, typeOf } from './plugins.ts';
import type { Rule } from './rules.ts';

/** The faults that keep a rule, or a share of its requests, from a backend. */
export function faultsOfRule(
  translated: Translated,
  { owner, part = '' }: KongRoute,
  rule: Rule | undefined,
): string[] {
  const index = rule?.rule.index ?? Number.parseInt(part);
  const faults = faultsOf(translated.finding(owner)).filter(
    ({ effect, rules }) => effect !== 'none' && (rules?.includes(index) ?? true),
  );
  const own = faults.filter(
    ({ effect, rules, field }) => effect === 'held' || rules || field?.startsWith(`spec.rules[${index}]`),
  );
  return (own.length > 0 && parseKey(owner).kind !== 'Ingress' ? own : faults).map((fault) =>
    describeFault(fault, owner),
  );
}

function whyFails(
  translated: Translated,
  route: KongRoute,
  rule: Rule | undefined,
  status: number | undefined,
): string {
  const { kind, namespace } = parseKey(route.owner);
  if (kind === 'Namespace') return `no rule matches, and ${namespace} is reserved, so no other namespace's may`;
  if (status === 421) return 'its host and its TLS server name are for different listeners';
  if (status === 404 || status === 200) return 'no rule matches';
  const faults = faultsOfRule(translated, route, rule);
  const { action } = rule?.rule ?? {};
  const state = action?.type === 'fail' && !action.closed ? 'has no backend for it' : 'is closed';
  return `${describeKey(route.owner)} ${state}${faults.length > 0 ? `: ${firstAndCount(faults)}` : ''}`;
}

export function describeAnswer(translated: Translated, answer: Answer, route?: KongRoute, rule?: Rule): string {
  const { status, why, location, by } = answer;
  const owner = route ? describeKey(route.owner) : '';
  const plugin = by && isUsers(by) ? `${describeKey(by.owner)} (${typeOf(by)})` : owner;
  const cause = {
    'no route': 'no rule matches',
    'needs tls': `${owner} takes only requests over TLS`,
    'needs grpc': `${owner} takes only gRPC calls`,
    'other port': `${owner} has no listener on this port`,
    'encoded slash': `the h2c backend of ${owner} cannot be sent an encoded slash`,
    preflight: `${plugin} answers CORS preflights`,
    redirect: `${owner} redirects to ${location}`,
    plugin: `${plugin} answers in place of a backend`,
    fails: route && why === 'fails' ? whyFails(translated, route, rule, status) : '',
  }[why];
  // A gRPC call that no rule matches gets 200, with its own status in a header.
  if (why === 'fails' && status === 200) return `UNIMPLEMENTED: ${cause}`;
  return `${status ?? (why === 'plugin' ? 'Not forwarded' : 'Refused')}: ${cause}`;
}

/** `failing` says why a share of the requests fails, if one does. */
export function describeForward(
  backends: readonly TracedBackend[],
  guards: readonly string[],
  failing: readonly string[],
): string {
  const sent = `to ${listNames(backends.map(describeBackend))}${guards.length > 0 ? `, behind ${guards.join(', ')}` : ''}`;
  return failing.length > 0 ? `${failing.join('. ')}. The rest are forwarded ${sent}` : `Forwarded ${sent}`;
}

export function describeTie({ owner }: KongRoute): string {
  return `Kong's traditional router may pick a rule of ${describeKey(owner)} instead. Keep the two from overlapping, or use router_flavor=expressions.`;
}
