import { describeKey } from '../../model/keys.ts';
import type { GatewayView } from '../../model/view.ts';
import type { Status } from '../../query/index.ts';
import { count, describeOrder, duration } from '../../query/text.ts';
import { section, table } from '../terminal.ts';

function gatewayRow(gateway: GatewayView, at: number): string[] {
  const { name, state, activity, podReady, runningRevision, version, downSince, leftAlone, gateError, lastError } =
    gateway;
  const isDown = downSince !== undefined;
  return [
    name,
    isDown ? `down for ${duration(at - downSince)}` : leftAlone ? 'left alone' : (activity ?? state),
    podReady && !isDown ? 'takes traffic' : 'no traffic',
    runningRevision === undefined ? '' : `revision ${runningRevision}`,
    version ? `Kong ${version}` : '',
    gateError ?? (activity === 'serving' ? '' : (lastError?.message ?? '')),
  ];
}

const troubles = (title: string, { items, total }: Status['failing']): string[] =>
  section(
    title,
    items.map(({ key, text }) => `${describeKey(key)}: ${text}`),
    total,
  );

export function statusLines(status: Status): string[] {
  const { at, verdict, leader, fleets, held, failing, unprovisioned, pause, weaknesses } = status;
  const unlisted = fleets.total - fleets.items.length;
  return [
    verdict.text,
    `Leader: ${leader ?? 'none'}`,
    ...fleets.items.flatMap(({ name, revision, gateways }) =>
      section(
        `Fleet ${name}${revision === undefined ? '' : `, revision ${revision}`}`,
        gateways.total > 0 ? table(gateways.items.map((one) => gatewayRow(one, at))) : ['no gateways'],
        gateways.total,
      ),
    ),
    ...(unlisted > 0 ? ['', `And ${count(unlisted, 'more fleet')}`] : []),
    ...section(
      'Held back',
      held.items.map(({ key, text, since }) => `${describeKey(key)}, for ${duration(at - since)}, ${text}`),
      held.total,
    ),
    ...troubles('Requests fail', failing),
    ...troubles('Provisioning fails', unprovisioned),
    ...section(
      `Orders, for ${duration(at - (pause?.since ?? at))}`,
      pause?.orders.map((one) => `${describeOrder(one)}: ${one.reason}`) ?? [],
    ),
    ...section('Edits that wait for a resume', pause?.edits.items.map(describeKey) ?? [], pause?.edits.total),
    ...section(
      'Weakened promises',
      weaknesses.map(({ problem, remedy }) => `${problem.replace(/\.$/, '')}. Remedy: ${remedy}`),
    ),
  ];
}
