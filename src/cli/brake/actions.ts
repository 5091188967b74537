// What the commands do. Each says its lines as it goes, and throws one line when it is refused.
import { alwaysFlows } from '../../machines/brake/flowing.ts';
import { selectsAll, withOrder } from '../../model/brake.ts';
import type { Order } from '../../model/brake.ts';
import { describeKey } from '../../model/keys.ts';
import type { OrderPreview, When } from '../../model/questions.ts';
import { count, describeSelection } from '../../query/text.ts';
import { NoAnswer } from '../mailbox.ts';
import type { Mailbox } from '../mailbox.ts';
import { previewLines, timeOf } from './text.ts';

export type Say = (...lines: string[]) => void;

type Asked = Omit<Order, 'verb' | 'to'>;

const FLOWING = 'Edits wait for "lockstep resume", while endpoints, revocations and new pods still flow.';

function refuseFlowing({ objects }: Asked): void {
  const key = objects.find(alwaysFlows);
  if (key)
    throw new Error(
      `${describeKey(key)} is always served as the cluster has it, so that what is revoked stays revoked`,
    );
}

export async function pause(mailbox: Mailbox, asked: Asked, say: Say): Promise<void> {
  refuseFlowing(asked);
  const orders = await mailbox.orders();
  const last = orders.slice(orders.findLastIndex(({ verb }) => verb === 'resume') + 1);
  const earlier = last.find(selectsAll);
  if (earlier) return say(`It is paused already: ${earlier.reason}`);
  await mailbox.give({ ...asked, verb: 'pause' });
  say(`Paused ${describeSelection(asked)}. ${FLOWING}`);
}

export async function rollback(
  mailbox: Mailbox,
  asked: Asked,
  { when, dryRun, allowUnguarded }: { when: When; dryRun?: boolean; allowUnguarded?: boolean },
  say: Say,
): Promise<void> {
  refuseFlowing(asked);
  const order = { ...asked, verb: 'rollback' } as const;
  const preview = await mailbox.ask<'preview'>({ type: 'preview', order, when });
  const { number = 0, at = 0 } = preview.to ?? {};
  say(
    `${dryRun ? 'Would roll' : 'Rolling'} back ${describeSelection(asked)} to ${timeOf(at)} (change ${number}):`,
    ...previewLines(preview),
  );
  const [lost] = preview.lostGuards;
  if (lost && !allowUnguarded)
    throw new Error(
      `refused, as it takes ${lost.guards.join(', ')} off ${lost.request}: --allow-unguarded allows that`,
    );
  if (dryRun) return;
  const { gateways, warnings } = await mailbox
    .ask<'served'>({ type: 'served' }, { ...order, to: number })
    .catch((error: unknown) => {
      throw error instanceof NoAnswer
        ? new Error('the rollback stands, but not every gateway has been seen to serve it')
        : error;
    });
  say(
    `${gateways > 0 ? `Served by ${count(gateways, 'gateway')}` : 'No gateway takes traffic'}. ${FLOWING}`,
    ...warnings,
  );
}

export async function resume(
  mailbox: Mailbox,
  asked: Asked,
  { dryRun }: { dryRun?: boolean },
  say: Say,
): Promise<void> {
  const order = { ...asked, verb: 'resume' } as const;
  const orders = await mailbox.orders();
  if (orders.length === 0) return say('It was not paused.');

  const endsAll = withOrder(orders, order).length === 0;
  // Ending every pause needs no leader, so it does not wait for one.
  const preview: OrderPreview | undefined =
    dryRun || !endsAll ? await mailbox.ask<'preview'>({ type: 'preview', order }) : undefined;
  if (preview) say(`${dryRun ? 'Would resume' : 'Resuming'} ${describeSelection(asked)}:`, ...previewLines(preview));
  if (dryRun) return;
  await mailbox.give(order);
  say(endsAll ? 'Resumed. The paused edits now take effect.' : 'Other edits are still paused.');
}
