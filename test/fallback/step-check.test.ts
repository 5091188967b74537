import { describe, expect, it } from 'vitest';
import { isSafeStep } from '../../src/fallback/step-check.ts';
import type { RawObject } from '../../src/model/ports/cluster.ts';
import { matchesOf } from '../../src/model/route-match.ts';
import { routerIdOf } from '../../src/model/router-id.ts';
import { clusterPlugin, route } from '../support/manifests.ts';
import { planOf } from './staging/support.ts';

const open = route('site', { path: '/' });
const admin = (options = {}) => route('admin', { plugins: 'auth', ...options });
const on = (...hostnames: string[]) => ({ hostnames });
const gate = clusterPlugin('gate', 'key-auth', {}, true);

const CHANGES: [string, boolean, RawObject[], RawObject[]][] = [
  ['a route gains a guard', true, [route('admin')], [admin()]],
  ['an open route comes around a guarded one', true, [admin()], [admin(), open]],
  ['a guarded route goes, and its requests are meant for the open one', true, [admin(), open], [open]],
  ['a guarded route comes within an open one', true, [open], [admin(), open]],
  ['a guarded route comes where nothing was served', false, [], [admin()]],
  ['a guarded route is renamed', false, [admin(), open], [route('new', { path: '/admin', plugins: 'auth' }), open]],
  ['both go, and the guarded one may go first', false, [admin(), open], []],
  [
    'both go, from hosts that have nothing in common',
    true,
    [admin(on('a.test')), route('site', { path: '/', ...on('b.test') })],
    [],
  ],
  [
    'both go, and a wildcard joins their hosts',
    false,
    [admin(on('a.test')), route('site', { path: '/', ...on('*.test') })],
    [],
  ],
  ['a route comes with a global guard', false, [], [open, gate]],
  ['a route comes under a global guard', true, [gate], [open, gate]],
];

describe.each(['expressions', 'traditional_compatible'] as const)('one push under %s', (flavor) => {
  it.each(CHANGES)('%s: safe is %s', (_, safe, before, after) => {
    const [from, to] = [planOf(before, flavor), planOf(after, flavor)];
    expect(isSafeStep(from, to, to)).toBe(safe);
  });
});

it('a step that is open by itself is unsafe, even where the router is swapped whole', () => {
  const [guarded, step] = [planOf([admin(), open], 'traditional'), planOf([open], 'traditional')];
  expect([isSafeStep(guarded, step, guarded), isSafeStep(guarded, step, step)]).toEqual([false, true]);
});

it('breaks a tie by the id that Kong gives each part of a route with several paths', () => {
  const id = 'ffffffff-0000-4000-8000-000000000000';
  const idsOf = (...paths: string[]) => matchesOf({ id, paths }).map((match) => routerIdOf(id, match));
  expect(idsOf('/a', '/b')).toEqual([id, id]);
  // As Kong 3.9.3 computes them.
  const [first, second] = ['93cc4d16-963d-571f-89ca-9e8e71820df2', 'c186e61c-ad88-5fb8-8df3-1ad3a0ac4f2f'];
  expect(idsOf('~/a$', '/a/', '~/b$')).toEqual([first, second, first]);
});
