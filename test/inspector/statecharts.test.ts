import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { and, createMachine, not } from 'xstate';
import { PAGE, withDiagrams } from '../../scripts/diagrams.ts';
import { arrowsTaken, statesOf, triggerOf } from '../../src/inspector/statecharts/chart.ts';
import { chartOf, statecharts } from '../../src/inspector/statecharts/definitions.ts';

it('has the diagrams of today in docs/statecharts.md', async () => {
  const page = readFileSync(PAGE, 'utf8');
  expect(page, 'The diagrams are stale: run "npm run diagrams"').toBe(await withDiagrams(page));
});

it('lights the arrows through a state that is passed within one step', () => {
  const sync = 'gateway.ready.sync';
  const { arrows } = statecharts()
    .flatMap(statesOf)
    .find(({ id }) => id === sync)!;
  const way = (event: string, from: string, to: string) =>
    arrowsTaken(arrows, { event, left: [`${sync}.${from}`], entered: [`${sync}.${to}`] }).map((arrow) =>
      arrow.to.slice(sync.length + 1),
    );
  expect(way('post.done', 'pushing', 'confirming')).toEqual(['confirming']);
  expect(way('want', 'serving', 'pushing')).toEqual(['stale', 'pushing']);
  expect(way('confirm.done', 'confirming', 'serving')).toEqual(['stale', 'serving']);
});

it('draws each transition in the innermost state that holds both its ends', () => {
  const chart = chartOf(
    createMachine({
      id: 'door',
      initial: 'shut',
      on: { smash: '.broken' },
      states: {
        shut: {
          initial: 'locked',
          states: {
            locked: { on: { turn: { target: 'free', guard: and(['hasKey', not('jammed')]) } } },
            free: { on: { push: '#door.open' } },
          },
        },
        open: { always: 'shut' },
        broken: {},
      },
    }),
  );
  const arrows = statesOf(chart).flatMap(({ id, arrows: own }) =>
    own.map(({ from = 'any', to, transitions }) => `in ${id}: ${from} > ${to} ${transitions.map(triggerOf).join()}`),
  );
  expect(arrows).toEqual([
    'in door: any > door.broken smash',
    'in door: door.shut > door.open push',
    'in door: door.open > door.shut ',
    'in door.shut: door.shut.locked > door.shut.free turn [hasKey and not jammed]',
  ]);
});
