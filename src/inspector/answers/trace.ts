import { runInNewContext } from 'node:vm';
import type { Core } from '../../machines/core.ts';
import { messageOf } from '../../model/failure.ts';
import { trace, type AskedRequest, type Trace } from '../../query/index.ts';
import { HttpError } from '../http-error.ts';

const TIME_LIMIT_MS = 1000;

/** A tenant's pattern may backtrack for minutes, and only `vm` can stop that. */
export function traceOf(core: Core, asked: AskedRequest): Trace {
  try {
    return runInNewContext('work()', { work: () => trace(core, asked) }, { timeout: TIME_LIMIT_MS }) as Trace;
  } catch (error) {
    const timedOut = (error as NodeJS.ErrnoException).code === 'ERR_SCRIPT_EXECUTION_TIMEOUT';
    const why = timedOut
      ? `the patterns for this host take over ${TIME_LIMIT_MS / 1000} s on this request`
      : messageOf(error);
    throw new HttpError(400, why);
  }
}
