import { setImmediate } from 'node:timers/promises';

/** Starts a call, then blocks the process as a long compilation would. */
export async function stallDuring<T>(ms: number, call: () => Promise<T>): Promise<T> {
  // Both run in one check phase, after which the event loop comes to its timers before it looks at any socket.
  const calling = setImmediate().then(call);
  await setImmediate();
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
  return calling;
}
