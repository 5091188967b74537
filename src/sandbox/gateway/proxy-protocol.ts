import type { Socket } from 'node:net';

const V1_START = Buffer.from('PROXY ');
const V1_MAX_LENGTH = 107;
const V2_START = Buffer.from('\r\n\r\n\0\r\nQUIT\n');
const V2_FIXED_LENGTH = 16;

function headerLength(data: Buffer): number | 'incomplete' | 'invalid' {
  const opensWith = (start: Buffer) => data.subarray(0, start.length).equals(start.subarray(0, data.length));
  if (opensWith(V1_START)) {
    const end = data.indexOf('\r\n');
    if (end < 0) return data.length < V1_MAX_LENGTH ? 'incomplete' : 'invalid';
    return /^PROXY (UNKNOWN.*|TCP[46] \S+ \S+ \d+ \d+)$/.test(data.toString('latin1', 0, end)) ? end + 2 : 'invalid';
  }
  if (!opensWith(V2_START)) return 'invalid';
  if (data.length < V2_FIXED_LENGTH) return 'incomplete';
  const length = V2_FIXED_LENGTH + data.readUInt16BE(V2_FIXED_LENGTH - 2);
  return data.length < length ? 'incomplete' : length;
}

/**
 * Takes a PROXY header, version 1 or 2, off the socket and then calls `proceed`; resets a socket without one.
 * The address in the header is dropped, as it is by a Kong with no `trusted_ips`.
 */
export function skipProxyHeader(socket: Socket, proceed: () => void): void {
  let data = Buffer.alloc(0);
  socket.on('data', function onData(chunk: Buffer) {
    data = Buffer.concat([data, chunk]);
    const length = headerLength(data);
    if (length === 'incomplete') return;
    socket.off('data', onData);
    if (length === 'invalid') {
      socket.resetAndDestroy();
      return;
    }
    socket.pause().unshift(data.subarray(length));
    proceed();
    socket.resume();
  });
}
