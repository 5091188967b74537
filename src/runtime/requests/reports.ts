import type { StoredStatus } from '../../model/changes.ts';
import { digestOf } from '../../model/digest.ts';
import { parseKey } from '../../model/keys.ts';
import type { Written } from '../../model/ports/cluster.ts';
import type { ShellDeps } from '../deps.ts';
import type { Handlers } from './handler.ts';
import { secondsTime } from './timestamps.ts';

/** KIC's, so that filters and alerts on Events carry over. */
const EVENT_SOURCE = 'kong-client';
/** Leaves room for a suffix within the 253 characters of a name. */
const LONGEST_NAME_STEM = 236;

export function reportRequests({ cluster, clock, settings }: ShellDeps): Handlers<'write-status' | 'record-event'> {
  let eventCount = 0;

  return {
    async 'write-status'({ key, apiVersion, uid, resourceVersion, status }, signal) {
      const { kind, namespace, name } = parseKey(key);
      const metadata = { name, ...(namespace && { namespace }), uid, resourceVersion };
      const write = (fields: object): Promise<Written> =>
        cluster.updateStatus(kind, { apiVersion, kind, metadata, status: fields }, signal);
      let written = await write(status);
      // The experimental CRDs of Gateway API v1.1 give this field another shape, and conditions matter more.
      if (!written.ok && written.message.includes('status.supportedFeatures')) {
        written = await write({ ...status, supportedFeatures: undefined });
      }
      if (!written.ok) return written;
      const stored = {
        resourceVersion: written.object.metadata.resourceVersion ?? '',
        status: (written.object['status'] ?? {}) as StoredStatus['status'],
      };
      return { ok: true, stored };
    },

    async 'record-event'({ subject: { namespace, ...subject }, severity, reason, message }, signal) {
      const now = clock.now();
      const stem = subject.name.slice(0, LONGEST_NAME_STEM).replace(/[.-]+$/, '');
      const event = {
        apiVersion: 'v1',
        kind: 'Event',
        metadata: {
          namespace: namespace || 'default',
          name: `${stem}.${digestOf([settings.identity, now, eventCount++])}`,
        },
        involvedObject: { ...subject, ...(namespace && { namespace }) },
        type: severity,
        reason,
        message,
        source: { component: EVENT_SOURCE },
        reportingComponent: EVENT_SOURCE,
        firstTimestamp: secondsTime(now),
        lastTimestamp: secondsTime(now),
        count: 1,
      };
      const created = await cluster.create('Event', event, signal);
      return created.ok ? { ok: true } : created;
    },
  };
}
