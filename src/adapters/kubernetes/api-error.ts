import { STATUS_CODES } from 'node:http';
import { z } from 'zod';
import { failure, type Failure } from '../../model/failure.ts';

const REASONS: Readonly<Record<number, Failure['reason']>> = {
  403: 'forbidden',
  404: 'not-found',
  409: 'conflict',
  410: 'expired',
  413: 'too-large',
  429: 'throttled',
  504: 'timeout',
};

const word = z
  .string()
  .regex(/^[\w.[\]/-]{1,200}$/)
  .optional()
  .catch(undefined);
const statusSchema = z
  .object({
    reason: word,
    message: z.string().optional(),
    details: z
      .object({
        name: z.string().optional(),
        retryAfterSeconds: z.number().optional(),
        causes: z.array(z.object({ reason: word, field: word })).optional(),
      })
      .optional(),
  })
  .catch({});

export interface ApiError {
  readonly code: number;
  /** A Kubernetes `Status`, if that is what the server sent. */
  readonly body: unknown;
  readonly retryAfter?: string;
  /** The request carried no object. */
  readonly reading: boolean;
  /** The call was on one object, rather than a list or a watch. */
  readonly single?: boolean;
}

/** A Status's messages can quote the object, so only its reasons and field names are kept, and RBAC's answer to a read. */
export function failureOfApiError(action: string, { code, body, retryAfter, reading, single }: ApiError): Failure {
  const { reason, message, details } = statusSchema.parse(body);
  const causes = details?.causes ?? [];
  const detail =
    code === 403 && reading
      ? message?.replaceAll(/\s+/g, ' ').slice(0, 400)
      : causes
          .slice(0, 5)
          .map((cause) => [cause.field, cause.reason].filter(Boolean).join(' '))
          .filter(Boolean)
          .join(', ');
  // A server restored from a backup has not reached our resourceVersion: only a new list helps.
  const rewound = causes.some((cause) => cause.reason === 'ResourceVersionTooLarge');
  // A starting API server, or a proxy before it, answers 404 for anything. A real NotFound names the object.
  const vague = code === 404 && single && !details?.name;
  const failed = failure(
    rewound ? 'expired' : vague ? 'error' : (REASONS[code] ?? 'error'),
    `${action}: ${code} ${reason ?? STATUS_CODES[code] ?? 'error'}${detail ? ` (${detail})` : ''}`,
  );
  const seconds = Number(retryAfter) || details?.retryAfterSeconds || 0;
  return seconds > 0 ? { ...failed, retryAfterMs: Math.min(seconds, 60) * 1000 } : failed;
}
