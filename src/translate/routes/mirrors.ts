import { describeKey } from '../../model/keys.ts';
import type { RouteFilter } from '../../model/objects/index.ts';
import type { Fault } from '../../model/overlay.ts';
import type { MirrorModel } from '../../model/routing-model.ts';
import { INSTALL_COMPANION } from '../extensions.ts';
import { invalidField } from '../faults.ts';
import type { RoutingDeps } from '../routing-deps.ts';
import { serviceFindings } from '../services.ts';
import type { Route } from './attachment.ts';
import { backendOf, optionsOf } from './backends.ts';
import type { Rule } from './filters.ts';
import { InvalidRule } from './invalid.ts';
import { resolveBackend } from './references.ts';
import type { ServiceReference } from './references.ts';

type Settings = NonNullable<RouteFilter['requestMirror']>;

/** The rule whose requests are copied. */
interface Mirrored {
  readonly field: string;
  readonly guards: readonly string[];
  /** Its backends' `konghq.com/path`. */
  readonly path?: string;
}

function readShare(field: string, { percent, fraction }: Settings): Pick<MirrorModel, 'numerator' | 'denominator'> {
  if (percent !== undefined && fraction) throw new InvalidRule(field, 'cannot have both percent and fraction');
  const { numerator, denominator } = fraction ?? { numerator: percent ?? 100, denominator: 100 };
  if (numerator < 0 || denominator < 1 || numerator > denominator)
    throw new InvalidRule(`${field}.${fraction ? 'fraction' : 'percent'}`, 'must be between none and all requests');
  return { numerator, denominator };
}

/** Why the Service gets no copies, if it gets none. Undefined for a bad reference, which `ResolvedRefs` reports. */
function resolveMirror(
  deps: RoutingDeps,
  route: Route,
  reference: ServiceReference,
  { guards, path }: Mirrored,
): Pick<MirrorModel, 'backend' | 'options'> | string | undefined {
  const target = resolveBackend(deps, route, reference);
  if ('reason' in target) return undefined;
  const name = describeKey(target.service);
  const decision = deps.services.get(target.service);
  if (!decision.served) return `${name} is invalid`;
  // No plugin runs on a copy, so it would get past the Service's own guards.
  if (serviceFindings(decision).guards.some((guard) => !guards.includes(guard)))
    return `${name} has a guard that the rule lacks; give the rule the same plugins`;
  const policy = deps.tlsPolicies.governing(target.service, target.portName);
  if (policy && !policy.served) return `the BackendTLSPolicy of ${name} is invalid`;
  const options = optionsOf(route, decision.served, target, policy?.served.tls);
  if (options.protocol !== 'http' && options.protocol !== 'https') return `${name} does not speak HTTP/1.1`;
  if (options.path !== undefined && options.path !== path)
    return `${name} has a konghq.com/path that the rule's backends lack, and a copy has their path`;
  return { backend: { ...backendOf(route, decision.served, target), weight: 1 }, options };
}

/** A mirror that cannot be used is left out, and its rule serves. Throws `InvalidRule`. */
export function readMirrors(
  deps: RoutingDeps,
  route: Route,
  { filters }: Rule,
  mirrored: Mirrored,
): { mirrors: MirrorModel[]; warnings: Fault[] } {
  const [mirrors, warnings]: [MirrorModel[], Fault[]] = [[], []];
  for (const [index, { type, requestMirror: settings }] of filters.entries()) {
    if (type !== 'RequestMirror') continue;
    if (deps.extensions() === 'none')
      throw new InvalidRule(`filters[${index}].type`, `Kong cannot mirror requests by itself: ${INSTALL_COMPANION}`);
    const field = `filters[${index}].requestMirror`;
    if (!settings) throw new InvalidRule(field, 'is required for RequestMirror');
    const share = readShare(field, settings);
    const found = resolveMirror(deps, route, settings.backendRef, mirrored);
    if (typeof found === 'string')
      warnings.push(invalidField(route, `${mirrored.field}.${field}`, `nothing is mirrored, as ${found}`));
    else if (found && share.numerator > 0) mirrors.push({ ...found, ...share });
  }
  return { mirrors, warnings };
}
