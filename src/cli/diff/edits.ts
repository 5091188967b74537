// Edits that matter in a cluster, and that Kong's configuration for this input does not show.
import { dequal } from 'dequal/lite';
import { describeKey, objectKey, parseKey, type ObjectKey } from '../../model/keys.ts';
import { DEFAULT_FLEET } from '../../model/node.ts';
import type { Line } from '../../query/diff/index.ts';
import { describeFault, faultsOf, isRoute, type Served } from '../../query/index.ts';
import { dig } from '../check/fields.ts';
import type { Completed } from '../check/input.ts';
import { referencesOf } from '../check/references.ts';

export interface Side extends Completed {
  readonly fleets: readonly Served[];
}

type Sides = readonly [base: Side, head: Side];

function isEdited([base, head]: Sides, key: ObjectKey): boolean {
  return !dequal(base.manifests.get(key)?.source, head.manifests.get(key)?.source);
}

/** The objects that one names, and those that they name, whether or not they exist. */
function namedBy({ objects }: Side, key: ObjectKey): ObjectKey[] {
  const keys = new Set([key]);
  for (const one of keys) {
    const object = objects.get(one);
    for (const { key: named } of object ? referencesOf(object) : []) {
      const wider = objectKey('KongClusterPlugin', '', parseKey(named).name);
      keys.add(named.startsWith('KongPlugin/') && !objects.has(named) && objects.has(wider) ? wider : named);
    }
  }
  return [...keys];
}

const findingsOn = ({ fleets }: Side, key: ObjectKey) => fleets.map(({ translated }) => translated.finding(key));

/** Why a route fails here, though it may work in the cluster. */
function whyUnserved(side: Side, key: ObjectKey, servesNone: boolean): string | undefined {
  const findings = findingsOn(side, key);
  if (findings.some(({ verdict, hold }) => verdict?.status ?? hold)) {
    const fault = findings.flatMap(faultsOf).find(({ effect }) => effect !== 'none');
    return fault && describeFault(fault, key);
  }
  // One that names no plugin is taken to be another controller's.
  const isMeantForKong = servesNone || namedBy(side, key).some((one) => one.includes('Plugin/'));
  return isMeantForKong ? "its class or its Gateway is not this controller's" : undefined;
}

function placeholdersNamed(side: Side, key: ObjectKey): unknown[] {
  const object = side.objects.get(key);
  return (object ? referencesOf(object) : [])
    .filter((one) => side.placeholders.has(one.key) && /^(Gateway|Secret)\//.test(one.key))
    .map((one) => [one.key, one.asks]);
}

export function unjudgedEdits(sides: Sides): string[] {
  const [base, head] = sides;
  const edited = new Set([...base.manifests.keys(), ...head.manifests.keys()].filter((key) => isEdited(sides, key)));
  const onBoth = [...head.manifests.keys()].filter((key) => base.manifests.has(key));
  const isGlobal = (key: ObjectKey): boolean =>
    sides.some(({ objects }) => dig(objects.get(key), 'metadata', 'labels', 'global') === 'true');
  const touchesAll = [...edited].some(isGlobal);
  const servesNone = sides.every(({ fleets }) =>
    fleets.every(({ plan }) => plan.config.flat().every(({ key }) => !isRoute(key as ObjectKey))),
  );

  const hidden = onBoth.filter(isRoute).flatMap((key) => {
    const why = whyUnserved(base, key, servesNone) && whyUnserved(head, key, servesNone);
    const isTouched = why && (touchesAll || sides.some((side) => namedBy(side, key).some((one) => edited.has(one))));
    return isTouched ? `${describeKey(key)} may change, and fails on both sides: ${why}` : [];
  });
  const assumed = onBoth
    .filter((key) => edited.has(key) && !dequal(placeholdersNamed(base, key), placeholdersNamed(head, key)))
    .map((key) => `${describeKey(key)} names another Gateway, listener or Secret, which is not in the input`);
  return [...hidden, ...assumed];
}

/** Kubernetes acts on these: which ports are open, and which pods a Service has. */
export function clusterLines(sides: Sides): Line[] {
  const [base, head] = sides;
  const line = (key: ObjectKey, text: string): Line => ({
    requests: describeKey(key),
    changes: [{ text }],
    fleet: DEFAULT_FLEET,
  });
  const read = (key: ObjectKey, of: (spec: unknown) => unknown) =>
    sides.map(({ objects }) => of(objects.get(key)?.['spec']));
  const listOf = (spec: unknown, field: string): unknown[] => [dig(spec, field) ?? []].flat();
  const backends = new Set(
    head.fleets.flatMap(({ plan }) =>
      plan.targets.flat().flatMap(({ upstream }) => upstream?.backends.map(({ service }) => service) ?? []),
    ),
  );

  return [...head.manifests.keys()]
    .filter((key) => base.manifests.has(key))
    .flatMap((key) => {
      if (backends.has(key)) {
        const [was, is] = read(key, (spec) => [
          dig(spec, 'selector'),
          listOf(spec, 'ports').map((port) => dig(port, 'targetPort') ?? dig(port, 'port')),
        ]);
        return dequal(was, is) ? [] : line(key, 'selects other pods or ports');
      }
      if (!/^(Gateway|ListenerSet)\//.test(key) || !findingsOn(head, key).some(({ verdict }) => verdict)) return [];
      const [was = [], is = []] = read(key, (spec) =>
        listOf(spec, 'listeners').map((one) => `${String(dig(one, 'protocol'))} on port ${String(dig(one, 'port'))}`),
      ) as string[][];
      return [
        ...new Set([
          ...was.filter((one) => !is.includes(one)).map((one) => `no longer takes ${one}`),
          ...is.filter((one) => !was.includes(one)).map((one) => `now takes ${one}`),
        ]),
      ].map((text) => line(key, text));
    });
}
