// A process of its own, which lists Secrets as metadata and prints what that added to its peak memory.
import { readFileSync } from 'node:fs';
import { lastValueFrom } from 'rxjs';
import { createKubernetesCluster } from '../../../src/adapters/kubernetes/index.ts';

// Not `resourceUsage().maxRSS`, which starts from the parent's peak.
const peakMb = () => Number(/VmHWM:\s*(\d+)/.exec(readFileSync('/proc/self/status', 'utf8'))?.[1]) / 1024;

const port = createKubernetesCluster({ kubeconfig: process.argv[2], qps: 1, burst: 1 });
await lastValueFrom(port.list({ resource: 'Service' }));

const before = peakMb();
const kept: unknown[] = [];
let outcome: unknown;
await port.list({ resource: 'Secret', metadataOnly: true }).forEach((event) => {
  if (event.type === 'page') kept.push(...event.items);
  else outcome = event.result;
});
port.close();
console.log(JSON.stringify({ outcome, count: kept.length, addedMb: peakMb() - before }));
