import { dequal } from 'dequal/lite';
import { digestOf } from '../../model/digest.ts';
import { objectKey } from '../../model/keys.ts';
import type { ObjectKey } from '../../model/keys.ts';
import { isTrue } from '../../model/boolean.ts';
import { NGINX_PREFIX } from '../../model/nginx-annotations.ts';
import type { Ingress } from '../../model/objects/index.ts';
import { sortedUnique } from '../../model/order.ts';
import type { Fault } from '../../model/overlay.ts';
import { foreignGuards } from '../annotations/access-control.ts';
import { AnnotationReader } from '../annotations/reader.ts';
import { readRouteAnnotations } from '../annotations/route.ts';
import { invalidField } from '../faults.ts';
import { routingDraft } from '../findings.ts';
import type { RoutingDraft } from '../findings.ts';
import { hostnameProblem } from '../hostnames.ts';
import { literalAround, writtenOf } from '../kong/index.ts';
import { originOf, tagFaults, withAgeOf } from '../origin.ts';
import { narrowsMore, retainedRules, rulesInCommon } from '../routes/closing.ts';
import type { RoutingDeps } from '../routing-deps.ts';
import { writtenCriteria } from '../../model/routing-model.ts';
import type { IngressEntry, IngressModel, MatchModel, RuleModel } from '../../model/routing-model.ts';
import { limitFaults, limitFor } from '../tenants/limits.ts';
import { closeOversizedIngress } from '../tenants/oversized.ts';
import { checkSize } from '../tenants/route-cost.ts';
import { destinationOf } from './backends.ts';
import { groupPaths } from './entries.ts';
import type { PathGroup } from './entries.ts';
import { readRewrite } from './rewrite.ts';

/** One host name, and the Secret with its certificate. */
export interface TlsName {
  readonly host: string;
  readonly secret: ObjectKey;
  readonly field: string;
}

export interface IngressDraft extends RoutingDraft {
  /** A rule that a fault names may be used only closed. */
  readonly model: Omit<IngressModel, 'key'>;
  /** For each rule, where each of its matches is written. */
  readonly fields: readonly (readonly string[])[];
  readonly tls: readonly TlsName[];
}

const NO_CRITERIA = { headers: [], hostAliases: [] };

/** It does not look at the Secrets: cert-manager needs the rules to be served before it can make them. */
function readTls(ingress: Ingress): { names: TlsName[]; warnings: Fault[] } {
  const names = new Map<string, TlsName>();
  const warnings: Fault[] = [];
  for (const [index, { hosts, secretName }] of ingress.tls.entries()) {
    const field = `spec.tls[${index}]`;
    const warn = (at: string, why: string): void => void warnings.push(invalidField(ingress, at, why));
    if (!secretName) continue;
    if (hosts.length === 0) warn(field, 'names no hosts, so its certificate is not served');
    const secret = objectKey('Secret', ingress.namespace, secretName);
    for (const [position, host] of hosts.entries()) {
      const taken = (names.get(host)?.secret ?? secret) !== secret;
      const problem = taken ? 'an earlier entry has another certificate for it' : hostnameProblem(host);
      if (problem) warn(`${field}.hosts[${position}]`, problem);
      else names.set(host, { host, secret, field: `${field}.hosts[${position}]` });
    }
  }
  return { names: [...names.values()], warnings };
}

/** `widened` means that some annotations are malformed, so guarded matches close on the valid ones. */
function matchesOf({ paths, fault }: PathGroup, guarded: boolean, widened: boolean): MatchModel[] {
  const matches = paths.map(({ path }, index) => ({ index, path, headers: [], query: [] }));
  if (!fault && !widened) return matches;
  const widen = (match: MatchModel): MatchModel => ({
    ...match,
    path: fault ? literalAround(match.path) : match.path,
    written: writtenOf(match),
  });
  return guarded ? matches.map(widen) : [];
}

export function draftIngress(deps: RoutingDeps, ingress: Ingress): IngressDraft {
  const annotations = readRouteAnnotations(ingress);
  const annotated = deps.attach.byAnnotation(ingress);
  const foreign = foreignGuards(ingress);
  const reader = new AnnotationReader(ingress);
  const template = readRewrite(ingress, reader, deps.settings.rewriteUris ?? false);
  const { groups, ...paths } = groupPaths(ingress, {
    regexPrefix: reader.text('regex-prefix') ?? '/~',
    detectsRegex: deps.parameters.isOn('enableLegacyRegexDetection'),
    hasPcre: deps.hasPcre,
  });
  const tls = readTls(ingress);

  const targets = groups.map((group) => {
    const destination = destinationOf(deps, ingress, group.backend, group.backendField);
    const own = [...annotated.guards, ...destination.guards];
    // Like every other annotation, those of another controller do not apply to a challenge.
    const unmet = own.length === 0 && group.entry.role !== 'challenge' ? foreign : undefined;
    return {
      ...destination,
      group,
      guards: sortedUnique([...own, ...(unmet?.guards ?? [])]),
      faults: [...(group.fault ? [group.fault] : []), ...destination.faults, ...(unmet?.faults ?? [])],
      warnings: [...destination.warnings, ...(own.length > 0 ? foreign.warnings : [])],
    };
  });
  const wider = targets.some((target) => target.guards.length > 0) ? annotations.wider : undefined;
  const { options, criteria } = wider ?? annotations;

  const guards: Record<string, readonly string[]> = {};
  const parts = targets.map(({ group, action, guards: asked, faults, ...rest }, index) => {
    const { host, role } = group.entry;
    for (const { path } of group.paths) guards[digestOf([host, role, path])] ??= asked;
    const rewrites = template && action.type === 'forward' && role === 'rule';
    const rule: RuleModel = {
      index,
      matches:
        criteria || role === 'challenge' ? matchesOf(group, asked.length > 0, !!wider && role !== 'challenge') : [],
      action: rewrites ? { ...action, rewrite: { template } } : action,
      ...(asked.length > 0 && { guards: asked }),
      plugins: annotated.plugins,
    };
    const ofRule = (fault: Fault): Fault => ({ ...fault, rules: [index] });
    return { ...rest, rule, faults: faults.map(ofRule), awaits: rest.awaits?.map(ofRule) };
  });
  const allGuards = sortedUnique(Object.values(guards).flat());

  const model: IngressDraft['model'] = {
    origin: originOf(ingress),
    protocol: options.protocols?.[0]?.startsWith('grpc') ? 'grpc' : 'http',
    bindings: [],
    options,
    criteria: criteria ?? NO_CRITERIA,
    entries: groups.map(({ entry }) => entry),
    rules: parts.map(({ rule }) => rule),
    ...(isTrue(reader.text(`${NGINX_PREFIX}canary`) ?? '') && { isCanary: true }),
  };
  const size = checkSize(deps.settings, { ...model, hosts: 1 + model.criteria.hostAliases.length });
  const tooManyNames = limitFaults(deps.settings, ingress, 'spec.tls', 'serverNames', tls.names.length);
  const faults = [...size.faults, ...tooManyNames, ...reader.faults, ...tagFaults(ingress)];
  const guardScopes = allGuards.length > 0 ? { ...guards, '*': allGuards } : undefined;
  return {
    ...routingDraft([{ faults }, annotations, paths, annotated, ...parts, tls], guardScopes),
    model: size.isClosable ? model : closeOversizedIngress(model),
    fields: groups.map((group) => group.paths.map(({ field }) => field)),
    tls: tls.names.slice(0, limitFor(deps.settings, ingress.namespace, 'serverNames')),
  };
}

type Model = IngressDraft['model'];

/** Whether the annotations of `one` may keep out a request that those of `other` take. */
function letsInLess(one: Model, other: Model): boolean {
  return (
    narrowsMore({ ...one.options, ...one.criteria }, { ...other.options, ...other.criteria }) ||
    !one.criteria.headers.every((header) => other.criteria.headers.some((each) => dequal(header, each))) ||
    !other.criteria.hostAliases.every((alias) => one.criteria.hostAliases.includes(alias))
  );
}

function onOneHost(had: Model, asked: Model): (old: RuleModel, rule: RuleModel) => boolean {
  return (old, rule) =>
    (['host', 'role'] as const).every(
      (field) => had.entries[old.index]?.[field] === asked.entries[rule.index]?.[field],
    );
}

/** Kong has not judged the patterns of their headers, so these go, and the rank stays. */
function withOwnCriteria({ entries, criteria: { hostAliases: _, ...all }, options }: Model): IngressEntry[] {
  const headers = all.headers.filter(({ values }) => values.every(({ regex }) => !regex));
  return entries.map((entry) => ({ ...entry, criteria: { ...all, headers, written: writtenCriteria(all, options) } }));
}

export function ingressInCommon(earlier: IngressDraft, { model: asked }: IngressDraft): IngressDraft | undefined {
  const had = earlier.model;
  if (letsInLess(asked, had)) return undefined;
  return { ...earlier, model: { ...had, rules: rulesInCommon(had.rules, asked.rules, onOneHost(had, asked)) } };
}

/**
 * The earlier version, plus the wanted version's new guarded paths, closed. Undefined if the earlier annotations would
 * narrow those paths, or close them for more SNIs.
 */
export function retainedIngress(
  earlier: IngressDraft,
  wanted: IngressDraft,
  onlyGuarded: boolean,
): IngressDraft | undefined {
  if (!wanted.guards) return earlier;
  const [had, asked] = [earlier.model, wanted.model];
  if (letsInLess(had, asked)) return undefined;
  const rules = retainedRules(had.rules, asked.rules, onlyGuarded, onOneHost(had, asked));
  const closesSome = rules.length > had.rules.length;
  if (closesSome && narrowsMore(asked.options, had.options)) return undefined;
  // Drop the aliases that the edit removes. There the closed paths would take other routes' requests.
  const { hostAliases } = (closesSome && !had.entries.some(({ host }) => !host) ? asked : had).criteria;
  const model = {
    ...had,
    origin: closesSome ? withAgeOf(asked.origin, had.origin) : had.origin,
    criteria: { ...had.criteria, hostAliases },
    entries: [...had.entries, ...(letsInLess(asked, had) ? withOwnCriteria(asked) : asked.entries)],
    rules,
  };
  return { ...earlier, model, fields: [...earlier.fields, ...wanted.fields] };
}
