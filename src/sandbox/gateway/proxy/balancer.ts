import type { Config } from '../config/schemas.ts';
import { splitHostPort } from '../../../model/hosts.ts';

export interface Peer {
  host: string;
  port: number;
}

export interface Balancer {
  hostHeader?: string;
  next(): Peer | undefined;
}

const DEFAULT_TARGET_PORT = 8000;

interface Target extends Peer {
  weight: number;
  credit: number;
}

/** Weighted round robin that spreads a target's turns out and is exact over a full round. */
function takeTurn(targets: Target[]): Peer | undefined {
  let chosen: Target | undefined;
  let total = 0;
  for (const target of targets) {
    target.credit += target.weight;
    total += target.weight;
    if (!chosen || target.credit > chosen.credit) chosen = target;
  }
  if (chosen) chosen.credit -= total;
  return chosen;
}

/** By upstream name. Every algorithm is served as round robin, and there are no health checks. */
export function buildBalancers({ upstreams, targets }: Config): Map<string, Balancer> {
  const members = new Map(upstreams.map(({ id }): [string, Target[]] => [id, []]));
  for (const { upstream, target, weight } of targets) {
    const { host, port = DEFAULT_TARGET_PORT } = splitHostPort(target);
    if (weight > 0) members.get(upstream.id)?.push({ host, port, weight, credit: 0 });
  }
  return new Map(
    upstreams.map(({ id, name, host_header }) => [
      name,
      { hostHeader: host_header, next: () => takeTurn(members.get(id) ?? []) },
    ]),
  );
}
