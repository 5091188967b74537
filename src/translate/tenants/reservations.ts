import type { Collection } from '../../model/derive/index.ts';
import { keyOf } from '../../model/keys.ts';
import type { Namespace } from '../../model/objects/index.ts';
import type { TranslationInputs } from '../../model/translation.ts';
import type { Verdict } from '../../model/verdict.ts';
import { warningsVerdict } from '../conditions.ts';
import { annotationField, invalidField } from '../faults.ts';
import { ANY_HOST, coveringNames, hostnameProblem } from '../hostnames.ts';
import { presence } from '../indexes.ts';
import { isTrusted } from './trust.ts';

export const HOSTNAMES_ANNOTATION = 'lockstep.internal/hostnames';

export interface Reservations {
  /** Keyed by host name or wildcard: the namespaces that list it. */
  readonly reservedBy: Collection<readonly string[]>;
  /** A tracked read of whether a namespace may use a host. The narrowest name that covers it decides. */
  readonly allows: (namespace: string, host: string) => boolean;
  readonly verdicts: Collection<Verdict>;
}

/** The annotation may also be written as a list in JSON or YAML. */
function namesIn({ annotations }: Namespace): string[] {
  const words = annotations[HOSTNAMES_ANNOTATION]?.toLowerCase().match(/[^\s,;"'[\]]+/g) ?? [];
  return [...new Set(words.filter((word) => word !== '-').map((word) => word.replace(/\.$/, '')))];
}

const problemWith = (name: string): string | undefined => (name === ANY_HOST ? undefined : hostnameProblem(name));

export function reservedFor(host: string, namespace: string): string {
  return `${host} is reserved for other namespaces: to share it, list it in the annotation ${HOSTNAMES_ANNOTATION} of the Namespace ${namespace}`;
}

export function hostReservations({ graph, store, settings }: TranslationInputs): Reservations {
  const namespaces = store.all('Namespace');
  const reservedBy = graph.index('host.reserved-by', namespaces, (namespace) =>
    namesIn(namespace).flatMap((name) => (problemWith(name) ? [] : [[name, namespace.name] as const])),
  );
  // Lets each route read just one cell when no host is reserved.
  const inUse = presence(graph, 'host.reserved', reservedBy, () => ['any']);

  return {
    reservedBy,
    allows(namespace, host) {
      if (isTrusted(settings, namespace) || !inUse.get('any')) return true;
      const narrowest = coveringNames(host)
        .map((name) => reservedBy.get(name))
        .find(Boolean);
      return narrowest?.includes(namespace) ?? true;
    },
    verdicts: graph.each('namespace.verdict', namespaces, (namespace): Verdict | undefined => {
      const warnings = namesIn(namespace)
        .flatMap((name) => problemWith(name) ?? [])
        .map((problem) =>
          invalidField(namespace, annotationField(HOSTNAMES_ANNOTATION), `${problem}, so it is not reserved`),
        );
      return warningsVerdict(keyOf(namespace), warnings);
    }),
  };
}
