import type { UnsupportedKindLister } from '../adapters/kubernetes/unsupported-kind-lister.ts';
import {
  UNSUPPORTED_KINDS,
  whyUnsupported,
  type UnsupportedKind,
  type UnsupportedKindName,
} from '../adapters/unsupported-kinds.ts';
import type { EventSubject } from '../model/requests.ts';
import type { Cancel } from './clock.ts';
import type { StartRunnable } from './runnable.ts';
import { reportRequests } from './requests/reports.ts';

const PERIOD_MS = 60_000;
/** The API server keeps an Event for an hour. */
const RENEW_MS = 45 * 60_000;

/** On the leader, logs each object that KIC would serve and Lockstep does not, and records an Event on it. */
export function unsupportedKindsReporter(
  kinds: readonly UnsupportedKindName[],
  openLister: () => UnsupportedKindLister,
): StartRunnable {
  return (deps) => {
    const { settings, core, clock, log } = deps;
    const lister = openLister();
    const recordEvent = reportRequests(deps)['record-event'];
    const closing = new AbortController();
    const { signal } = closing;
    let reportedAt = new Map<string | undefined, number>();
    let cancel: Cancel | undefined;

    /** A failed list is ignored: the kind is not installed, or KIC could not have read it with these rights either. */
    async function find(kind: UnsupportedKindName): Promise<EventSubject[]> {
      const info: UnsupportedKind = UNSUPPORTED_KINDS[kind];
      const found: EventSubject[] = [];
      for (const scope of settings.namespaces.length === 0 ? [undefined] : settings.namespaces) {
        const listed = await lister.list(info, scope, signal);
        for (const { name, namespace = '', uid, annotations } of listed.ok ? listed.objects : []) {
          const named = (annotations as Record<string, string> | undefined)?.['kubernetes.io/ingress.class'];
          if (!named || named === settings.ingressClass)
            found.push({ apiVersion: info.apiVersion, kind, namespace, name, uid });
        }
      }
      return found;
    }

    async function report(): Promise<void> {
      const next = new Map<string | undefined, number>();
      for (const kind of kinds) {
        const message = whyUnsupported(kind);
        for (const subject of await find(kind)) {
          const last = reportedAt.get(subject.uid);
          const due = last === undefined || clock.now() - last >= RENEW_MS;
          next.set(subject.uid, due ? clock.now() : last);
          const name = [subject.namespace, subject.name].filter(Boolean).join('/');
          if (last === undefined) log.warn({ logger: 'config' }, `${kind} ${name} is not served. ${message}`);
          if (!due || !settings.emitEvents || !core.view().leadership.leading) continue;
          const event = {
            subject,
            severity: 'Warning',
            reason: 'KongConfigurationTranslationFailed',
            message,
          } as const;
          const recorded = await recordEvent({ type: 'record-event', ...event }, signal);
          if (!recorded.ok) next.set(subject.uid, 0);
        }
      }
      reportedAt = next;
    }

    async function round(): Promise<void> {
      if (core.view().leadership.leading) await report();
      if (!signal.aborted) cancel = clock.at(clock.now() + PERIOD_MS, () => void round());
    }

    return {
      observe(_, commands) {
        const elected =
          !settings.election ||
          commands.some((one) => one.type === 'note' && one.note.what === 'leadership' && one.note.leading);
        if (elected) cancel ??= clock.soon(() => void round());
      },
      close() {
        closing.abort();
        cancel?.();
        lister.close();
      },
    };
  };
}
