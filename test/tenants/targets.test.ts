import { expect, it } from 'vitest';
import { LIMITS } from '../../src/translate/tenants/limits.ts';
import { endpointSlice, route, service, times, withPorts } from '../support/manifests.ts';
import { Platform } from './platform.ts';

/** A Service of so many pods, and a route to so many of its ports. */
function fleetIn(reference: string, pods: number, ports: number) {
  const name = reference.split('/')[1]!;
  const rules = times(ports, (i) => ({
    matches: [{ path: { type: 'PathPrefix', value: `/${reference}/${i}` } }],
    backendRefs: [{ name, port: i + 1 }],
  }));
  return [
    withPorts(service(reference), ports),
    endpointSlice(reference, name, pods, ports),
    route(reference, { rules }),
  ];
}

const targetsOf = ({ plan }: Platform, slice: string): number =>
  plan.targets
    .flat()
    .flatMap(({ entities }) => entities)
    .filter(({ owner }) => owner === `EndpointSlice/${slice}`).length;

it('every endpoint is a target up to the limit, and for far longer in a trusted namespace', () => {
  const platform = new Platform([...fleetIn('red/big', 1000, 4), ...fleetIn('kong/big', 1000, 8)]);
  expect([targetsOf(platform, 'red/big'), targetsOf(platform, 'kong/big')]).toEqual([4000, 8000]);
  expect(platform.told('Service/red/big') + platform.told('Service/kong/big')).toBe('');
});

it('past it, only the large Services of that namespace use a subset, until it is back under the limit', () => {
  const platform = new Platform([
    ...fleetIn('red/big', 1000, 16),
    ...fleetIn('red/small', 8, 2),
    ...fleetIn('blue/big', 1000, 1),
  ]);
  const counts = () => ['red/big', 'red/small', 'blue/big'].map((slice) => targetsOf(platform, slice));
  expect(counts()).toEqual([16 * (8 + 992 / 4), 16, 1000]);
  expect(platform.told('Service/red/big')).toContain(`its namespace comes to more than ${LIMITS.targets.most} targets`);
  expect(platform.told('Service/red/small') + platform.told('Service/blue/big')).toBe('');

  platform.apply(...fleetIn('red/big', 1000, 2));
  expect([counts(), platform.told('Service/red/big')]).toEqual([[2000, 16, 1000], '']);
});
