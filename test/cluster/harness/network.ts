import { mkdirSync, mkdtempSync } from 'node:fs';
import { isIPv6 } from 'node:net';
import { networkInterfaces } from 'node:os';
import { join } from 'node:path';

/** Shell commands that make both pod ranges local in a new namespace. Nothing else is routed. */
export const NETWORK_SETUP = `
"$IP" link set lo up
"$IP" address add 10.244.0.1/16 dev lo
if [ -d /proc/sys/net/ipv6 ]; then
  "$IP" address add fd00:10:244::1/128 dev lo
  "$IP" route add local fd00:10:244::/64 dev lo
  echo 1 > /proc/sys/net/ipv6/ip_nonlocal_bind
fi`;

/** This run's temporary folder. Throws outside the namespace, where the pod ranges could be someone's real network. */
export function runFolder(): string {
  const folder = process.env['LOCKSTEP_CLUSTER_RUN'];
  const { lo, ...others } = networkInterfaces();
  if (folder && lo?.some(({ cidr }) => cidr === '10.244.0.1/16') && Object.keys(others).length === 0) return folder;
  throw new Error('Cluster tests run only in their own network namespace. Start them with: npm run test:cluster');
}

/** A new, empty folder. The path is short, as Kong keeps Unix sockets in its prefix. */
export function newFolder(): string {
  return mkdtempSync(join(runFolder(), 'd'));
}

let block = 0;
let host = 254;

/** An address that nothing in this run has had before. */
export function newAddress(ipv6: boolean): string {
  if (host === 254) [block, host] = [claimBlock(), 0];
  host += 1;
  return ipv6 ? `fd00:10:244::${block}:${host}` : `10.244.${block}.${host}`;
}

// Each test file is a process of its own, so the claims are kept on disk.
function claimBlock(): number {
  for (let next = block + 1; next < 255; next++) {
    if (mkdirSync(join(runFolder(), `block-${next}`), { recursive: true })) return next;
  }
  throw new Error('This run has used up its addresses');
}

export function hostPort(address: string, port: number): string {
  return isIPv6(address) ? `[${address}]:${port}` : `${address}:${port}`;
}
