import type { Fragment } from '../../model/plan.ts';
import { ANY_PROFILE } from '../../model/translation.ts';
import type { Lowered, TranslationInputs } from '../../model/translation.ts';
import { combine } from '../conditions.ts';
import type { Problem } from '../conditions.ts';
import { forEachProfile } from '../fragments.ts';
import { intersect } from '../hostnames.ts';
import { misdirectedEntities, traditionalFlavors } from '../kong/index.ts';
import type { Gateways, PlacedGateway, PlacedListener, PortListener } from './placement.ts';
import { isStream } from './protocols.ts';

export const NOT_ISOLATED = 'lockstep.internal/NotIsolated';

const USE_EXPRESSIONS = 'Set router_flavor=expressions on Kong';

/** The ways in which Kong lets routes answer on an open listener without being attached to it, or the reverse. */
export function isolationProblem(
  { fleet }: TranslationInputs,
  { open }: Gateways,
  { gateway }: PlacedGateway,
  listener: PlacedListener,
): Problem | undefined {
  const { id, scheme, port, host } = listener;
  if (!listener.open || !scheme || isStream(scheme)) return undefined;
  const overlaps = (other: PortListener): boolean => other.id !== id && intersect(other.host, host) !== undefined;
  const sameScheme = open.get(scheme) ?? [];
  const overlapping = sameScheme.filter((other) => other.port === port && overlaps(other));
  const traditional = traditionalFlavors(fleet('profiles')).length > 0;

  const checks: [applies: boolean, reason: string, message: string][] = [
    [
      sameScheme.some((other) => other.port !== port),
      'SharedAcrossPorts',
      `The fleet has ${scheme.toUpperCase()} listeners on several ports, and Kong cannot reliably keep their routes apart. Use one port, or a fleet for each`,
    ],
    [
      overlapping.some((other) => other.gateway.key !== gateway.key),
      'SharedAcrossGateways',
      'Another Gateway on the fleet has an overlapping hostname on this port, and the routes of both answer there. Give each its own hostnames',
    ],
    [
      traditional && overlapping.some((other) => other.gateway.key === gateway.key),
      'SharedAcrossHostnames',
      `The routes of a listener with a wider hostname also answer for the names of a narrower one. ${USE_EXPRESSIONS}`,
    ],
    [
      traditional && (open.get(scheme === 'http' ? 'https' : 'http') ?? []).some(overlaps),
      'SharedAcrossSchemes',
      `Routes for HTTP also answer HTTPS, and routes for HTTPS answer HTTP with 426. ${USE_EXPRESSIONS}`,
    ],
  ];
  return combine(checks.filter(([applies]) => applies).map(([, reason, message]) => ({ reason, message })));
}

export function overlappingTls(
  { listeners }: PlacedGateway,
  { id, scheme, port, host }: PlacedListener,
): Problem | undefined {
  const names = listeners
    .filter(
      (other) => other.id !== id && other.port === port && other.scheme === 'https' && intersect(other.host, host),
    )
    .map(({ name }) => name);
  const message = `Its hostname overlaps that of ${names.join(', ')}, so a client may reuse one connection for both`;
  return scheme === 'https' && names.length > 0 ? { reason: 'OverlappingHostnames', message } : undefined;
}

/** Adds a 421 response for each HTTPS listener that shares its port with another listener of its Gateway. */
export function withMisdirection(
  { fleet }: TranslationInputs,
  { open }: Gateways,
  { owner, gateway, listeners }: PlacedGateway,
  fragment: Fragment,
): Lowered {
  const shared = listeners.filter(
    ({ id, open: isOpen, scheme, port }) =>
      isOpen &&
      scheme === 'https' &&
      open.get(scheme)?.some((other) => other.id !== id && other.port === port && other.gateway.key === gateway.key),
  );
  if (shared.length === 0) return { [ANY_PROFILE]: fragment };
  return forEachProfile(fleet('profiles'), (profile) => {
    const responses = shared.flatMap(({ name, host, narrower, otherPorts }) => {
      const otherHosts = narrower.map((other) => other.host);
      return misdirectedEntities(profile, owner.key, name, { host, otherHosts, otherPorts });
    });
    return { ...fragment, entities: [...fragment.entities, ...responses] };
  });
}
