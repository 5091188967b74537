// What the images of the suite's own Deployments stand for.
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { connect } from 'node:net';
import { addImage, run, type Launch, type Running } from '../cluster/harness/images.ts';
import { waitFor } from '../cluster/harness/index.ts';
import { program } from '../cluster/harness/prerequisites.ts';
import { outsidePath } from '../cluster/harness/volumes.ts';

/** The echo server binds every address, so each gets a network namespace, joined to the cluster's and to no other. */
const JOIN_NETWORK = `
outside() { nsenter --net="/proc/$PPID/ns/net" "$IP" "$@"; }
"$IP" link add name eth0 type veth peer name "$LINK" netns "$PPID"
outside link set "$LINK" addrgenmode none || true
outside link set "$LINK" up
outside route replace table local "$POD_IP/32" dev "$LINK" src 10.244.0.1
"$IP" address add "$POD_IP/32" dev eth0
"$IP" link set eth0 up
"$IP" route add 10.244.0.0/16 dev eth0
exec "$@"`;

async function accepts(address: string, port: number): Promise<boolean> {
  const socket = connect(port, address);
  try {
    await once(socket, 'connect', { signal: AbortSignal.timeout(1000) });
    return true;
  } finally {
    socket.destroy();
  }
}

/** In place of CoreDNS, whose configuration names public resolvers. The suite asks only that a query is answered. */
async function answerQueries({ pod }: Launch): Promise<Running> {
  const socket = createSocket('udp4', (query, { address, port }) => {
    const IS_RESPONSE = 0x80;
    if (query.length > 2) socket.send(query.fill(query.readUInt8(2) | IS_RESPONSE, 2, 3), port, address);
  });
  await once(socket.bind(53, pod.address), 'listening');
  const stopped = new AbortController();
  const exited = once(stopped.signal, 'abort').then(() => socket.close());
  return { exited, terminate: () => stopped.abort(), kill: () => stopped.abort() };
}

export function addSuiteImages(echoServer: string): void {
  let links = 0;
  addImage('coredns', answerQueries);
  addImage('echo-basic', async (launch) => {
    const { label, pod, mounts } = launch;
    const own = Object.entries(launch.env).map(([name, value]) => [name, outsidePath(value, mounts)]);
    const network = { IP: program('ip'), LINK: `pod${links++}`, POD_IP: pod.address };
    const env = { ...Object.fromEntries(own), ...network };
    const args = ['--net', 'sh', '-ec', JOIN_NETWORK, 'sh', echoServer];
    const running = run(label, { path: program('unshare'), args, env, chatty: true });
    await waitFor(`${label} to listen`, () =>
      launch.env['UDP_ECHO_SERVER'] ? running.process?.stdout() : accepts(pod.address, 3000),
    );
    return running;
  });
}
