import type { Fragment } from '../../model/plan.ts';
import { ANY_PROFILE } from '../../model/translation.ts';
import type { Lowered, TranslationInputs } from '../../model/translation.ts';
import { forEachProfile } from '../fragments.ts';
import { misdirectedEntities } from '../kong/index.ts';
import type { Gateways, PlacedGateway } from './placement.ts';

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
