import type { ObjectName } from '../model/keys.ts';
import { KINDS } from '../model/kinds.ts';
import type { TranslationInputs } from '../model/translation.ts';

/** Whether `from` may refer to `to`. It never looks `to` up, so a denial reveals nothing about another namespace. */
export type MayRefer = (from: ObjectName, to: ObjectName) => boolean;

export function referenceGrants({ graph, store }: TranslationInputs): MayRefer {
  const grants = graph.index('grants', store.all('ReferenceGrant'), (grant) =>
    // A grant that could be read only in part may have lost the name that narrows it.
    grant.defect
      ? []
      : grant.from.map(({ group, kind, namespace }) => [`${grant.namespace} ${group}/${kind}/${namespace}`, grant.to]),
  );
  return (from, to) =>
    from.namespace === to.namespace ||
    (grants.get(`${to.namespace} ${KINDS[from.kind].group}/${from.kind}/${from.namespace}`) ?? [])
      .flat()
      .some(
        ({ group, kind, name }) => group === KINDS[to.kind].group && kind === to.kind && (name ?? to.name) === to.name,
      );
}
