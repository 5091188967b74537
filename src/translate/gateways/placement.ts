import type { Collection, Memo } from '../../model/derive/index.ts';
import { keyOf } from '../../model/keys.ts';
import type { ObjectKey } from '../../model/keys.ts';
import { compareAge } from '../../model/order.ts';
import type { Aged } from '../../model/order.ts';
import type { Decision } from '../../model/overlay.ts';
import type { TranslationInputs } from '../../model/translation.ts';
import type { MayRefer } from '../grants.ts';
import { isOurGateway } from './classes.ts';
import { draftGateway } from './draft.ts';
import type { GatewayDraft } from './draft.ts';
import { clash } from './listeners.ts';
import type { ListenerDraft, Scheme } from './listeners.ts';
import { kongPort, publishService, unpublishedPort } from './publish.ts';

export interface PlacedListener extends ListenerDraft {
  /** Whether routes answer on it. A certificate's trouble does not change that: it shows in the handshake. */
  readonly open: boolean;
  /** See `Binding.otherPorts`. */
  readonly otherPorts: readonly number[];
}

/** A Gateway of ours, with the listeners of its decided version set among those of the whole fleet. */
export interface PlacedGateway extends Aged {
  readonly key: ObjectKey;
  readonly served: boolean;
  readonly listeners: readonly PlacedListener[];
}

export interface Claim extends Pick<ListenerDraft, 'id' | 'port' | 'scheme' | 'host'> {
  readonly gateway: Aged & { readonly key: ObjectKey };
}

export interface Gateways {
  readonly decisions: Memo<Decision<GatewayDraft>>;
  readonly placed: Collection<PlacedGateway>;
  /** The listeners that are open, by scheme. */
  readonly open: Collection<readonly Claim[]>;
}

const OLDER = 'A listener of an older Gateway on the same Kong fleet';

function withoutClashes(claims: readonly Claim[]): Claim[] {
  const winners: Claim[] = [];
  for (const claim of claims.toSorted((a, b) => compareAge(a.gateway, b.gateway))) {
    if (!winners.some((winner) => clash(claim, winner, OLDER))) winners.push(claim);
  }
  return winners;
}

export function placeGateways(inputs: TranslationInputs, mayRefer: MayRefer): Gateways {
  const { graph, store, overlay } = inputs;
  const decisions = overlay.onDemand('gateway', { kinds: ['Gateway'], retention: 'allowed' }, (gateway) =>
    draftGateway(gateway, mayRefer),
  );

  const ours = graph.each('gateway.ours', store.all('Gateway'), (gateway) => {
    if (!isOurGateway(inputs, gateway)) return undefined;
    const { namespace, name, createdAt } = gateway;
    const { served, wanted } = decisions.get(keyOf(gateway));
    const service = publishService(inputs);
    const listeners = ((served ?? wanted)?.listeners ?? []).map((listener): ListenerDraft => {
      const refusal = listener.refusal ?? unpublishedPort(service, listener.port);
      return refusal ? { ...listener, refusal } : listener;
    });
    return { gateway: { key: keyOf(gateway), namespace, name, createdAt }, served: served !== undefined, listeners };
  });

  const claims = graph.index('port.claims', ours, ({ gateway, served, listeners }) =>
    listeners
      .filter(({ refusal, conflict }) => served && !refusal && !conflict)
      .map(({ id, port, scheme, host }): [string, Claim] => [String(port), { id, port, scheme, host, gateway }]),
  );
  const winners = graph.each('port.winners', claims, withoutClashes);
  const open = graph.index('scheme.listeners', winners, (won) => won.map((claim) => [claim.scheme ?? '', claim]));

  function otherPorts(scheme: Scheme, own: number): number[] {
    const service = publishService(inputs);
    const both = (port: number): number[] => [port, kongPort(service, port) ?? port];
    const all = new Set((open.get(scheme) ?? []).flatMap(({ port }) => both(port)));
    return [...all].filter((port) => !both(own).includes(port)).sort((a, b) => a - b);
  }

  const placed = graph.each('gateway.placed', ours, ({ gateway, served, listeners }): PlacedGateway => {
    const place = (listener: ListenerDraft): PlacedListener => {
      const { id, port, scheme } = listener;
      const shut = { ...listener, open: false, otherPorts: [] };
      if (!served || !scheme || listener.refusal || listener.conflict) return shut;
      const won = winners.get(String(port)) ?? [];
      if (won.some((winner) => winner.id === id))
        return { ...listener, open: true, otherPorts: otherPorts(scheme, port) };
      return { ...shut, conflict: won.map((winner) => clash(listener, winner, OLDER)).find(Boolean) };
    };
    return { ...gateway, served, listeners: listeners.map(place) };
  });

  return { decisions, placed, open };
}
