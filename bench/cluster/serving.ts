import { waitFor } from '../../test/cluster/harness/index.ts';

/** Workers switch one by one, so one good answer is not enough. */
const STREAK = 8;

/** When the first of a streak of good answers came, by `performance.now()`. `isGood` asks on a fresh connection. */
export function servedAt(what: string, isGood: () => Promise<boolean>, intervalMs = 10): Promise<number> {
  const streak = async (): Promise<number | false> => {
    let first = 0;
    for (let count = 0; count < STREAK; count++) {
      if (!(await isGood())) return false;
      first ||= performance.now();
    }
    return first;
  };
  return waitFor(`${what} to serve`, streak, { intervalMs, timeoutMs: 600_000 });
}
