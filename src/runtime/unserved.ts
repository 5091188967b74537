import type { Census } from '../adapters/kubernetes/census.ts';
import { UNSERVED_KINDS, whyUnserved, type UnservedKind, type UnservedKindName } from '../adapters/unserved-kinds.ts';
import type { EventSubject } from '../model/requests.ts';
import type { Cancel } from './clock.ts';
import type { StartCompanion } from './companion.ts';
import { reportRequests } from './requests/reports.ts';

const PERIOD_MS = 60_000;
/** The API server keeps an Event for an hour. */
const RENEW_MS = 45 * 60_000;

/** Has the leader tell of each object that KIC would serve and Lockstep does not: in the log, and by an Event on it. */
export function unservedKindsNotice(kinds: readonly UnservedKindName[], openCensus: () => Census): StartCompanion {
  return (surroundings) => {
    const { settings, core, clock, log } = surroundings;
    const census = openCensus();
    const recordEvent = reportRequests(surroundings)['record-event'];
    const closing = new AbortController();
    const { signal } = closing;
    let toldAt = new Map<string | undefined, number>();
    let cancel: Cancel | undefined;

    /** A kind that cannot be listed is not installed, or KIC could not have seen it with these rights either. */
    async function find(kind: UnservedKindName): Promise<EventSubject[]> {
      const info: UnservedKind = UNSERVED_KINDS[kind];
      const found: EventSubject[] = [];
      for (const scope of info.clusterScoped || settings.namespaces.length === 0 ? [undefined] : settings.namespaces) {
        const listed = await census.list(info, scope, signal);
        for (const { name, namespace = '', uid, annotations } of listed.ok ? listed.objects : []) {
          const named = (annotations as Record<string, string> | undefined)?.['kubernetes.io/ingress.class'];
          if (!named || named === settings.ingressClass)
            found.push({ apiVersion: info.apiVersion, kind, namespace, name, uid });
        }
      }
      return found;
    }

    async function tell(): Promise<void> {
      const next = new Map<string | undefined, number>();
      for (const kind of kinds) {
        const message = whyUnserved(kind);
        for (const subject of await find(kind)) {
          const last = toldAt.get(subject.uid);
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
          const recorded = await recordEvent({ type: 'record-event', ...event }, { signal, progress: () => {} });
          if (!recorded.ok) next.set(subject.uid, 0);
        }
      }
      toldAt = next;
    }

    async function round(): Promise<void> {
      if (core.view().leadership.leading) await tell();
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
        census.close();
      },
    };
  };
}
