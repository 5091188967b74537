const SLICES = 4;

/**
 * Calls `onExpiry` once a peer has had `ms` to act, and returns how to lift the limit. After a long step of our own, a
 * plain timer would fire before the event loop has seen what the peer sent. Here a stall uses up only one slice.
 */
export function timeLimit(ms: number, onExpiry: () => void): () => void {
  let left = SLICES;
  const timer = setTimeout(() => (--left > 0 ? timer.refresh() : onExpiry()), Math.max(0, ms / SLICES));
  return () => clearTimeout(timer);
}
