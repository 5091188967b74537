import { expect, it } from 'vitest';
import { CompileState } from '../../src/machines/compile/state.ts';
import { Revisions } from '../../src/machines/revisions.ts';
import { keyOf } from '../../src/model/keys.ts';
import type { RawObject } from '../../src/model/ports/cluster.ts';
import { readObject, Vault } from '../../src/streams/index.ts';
import { COMPILE_SETTINGS, profileOf } from '../support/compile.ts';
import { endpointSlice, FOUNDATION, route, service, withPorts } from '../support/manifests.ts';

it("an accepted revision gets its own backends' endpoints, though an edit gives its upstream's name to others", () => {
  const [revisions, vault, profile] = [new Revisions(), new Vault(new Uint8Array(32)), profileOf('expressions')];
  const state = new CompileState({ ...COMPILE_SETTINGS, upstreamPerService: true }, revisions);
  state.compiler.setFleet({ profiles: [profile] });
  function compile(...objects: RawObject[]): number {
    for (const object of objects.map((raw) => readObject(raw, vault))) state.compiler.store.set(keyOf(object), object);
    return revisions.add(state.compile(0, { fresh: false }), { at: 0, fallback: false }, false).number;
  }
  const to = (name: string) => route('shop', { rules: [{ backendRefs: [{ name, port: 1 }] }] });
  const services = ['web', 'admin'].flatMap((name) => [withPorts(service(name), 1), endpointSlice(name, name, 1)]);

  const accepted = compile(...FOUNDATION, ...services, to('web'));
  state.accept(accepted);
  compile(to('admin'), endpointSlice('web', 'web', 2));
  const { plan } = revisions.withEndpoints(revisions.whole(accepted, profile.id)!);
  const owners = plan.targets.flat().flatMap(({ entities }) => entities.map(({ owner }) => owner));
  // Two endpoints, in the rule's own upstream and in the Service's.
  expect(owners).toEqual(Array(4).fill('EndpointSlice/default/web'));
});
