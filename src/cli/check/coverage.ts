import type { Manifest, PassedOver } from '../../adapters/files/index.ts';
import { textOf } from '../../adapters/kong/loose-json.ts';
import { isUnsupportedKind, whyUnsupported } from '../../adapters/unsupported-kinds.ts';
import { describeKey, parseKey, type ObjectKey } from '../../model/keys.ts';
import { GATEWAY_GROUP, isKind, KINDS, KONG_GROUP } from '../../model/kinds.ts';
import type { RawObject } from '../../model/ports/cluster.ts';
import type { Settings } from '../../model/settings.ts';
import { isRoute } from '../../query/index.ts';
import { annotationOf, dig } from './fields.ts';
import { problemAt, type Manifests } from './problems.ts';
import { referencesOf } from './references.ts';
import type { Problem } from './report.ts';

/** The compiler silently ignores objects that are not ours. This finds them, and says why for each. */
export interface Coverage {
  readonly problems: readonly Problem[];
  /** Those that plainly belong to another controller. */
  readonly foreign: ReadonlySet<ObjectKey>;
}

const CLASS_ANNOTATION = 'kubernetes.io/ingress.class';
const CLASSED_KINDS = ['Ingress', 'KongConsumer', 'KongClusterPlugin', 'KongVault'];
const KONGS_GROUP = /(^|\.)konghq\.com$/;

const classOf = (object: unknown): string | undefined =>
  annotationOf(object, CLASS_ANNOTATION) ?? textOf(dig(object, 'spec', 'ingressClassName'));

const isParent = (key: ObjectKey): boolean => /^(Gateway|ListenerSet)/.test(key);

/** Why an object has no verdict: `foreign` if it is another controller's. */
function whyNoVerdict(
  manifest: Manifest,
  objects: ReadonlyMap<ObjectKey, RawObject>,
  settings: Settings,
): Problem[] | 'foreign' {
  const { kind } = parseKey(manifest.key);
  if (kind === 'ListenerSet' && !settings.kinds.includes(kind)) {
    const hint = 'give --enable-controller-gwapi-listenerset, here and to the controller';
    return [problemAt('unjudged', manifest, undefined, 'ListenerSets are not watched by default', hint)];
  }
  if (!settings.kinds.includes(kind)) return 'foreign';
  if (CLASSED_KINDS.includes(kind)) {
    if ((dig(manifest.object, 'spec', 'controlPlaneRef', 'type') ?? 'kic') !== 'kic') return 'foreign';
    const named = classOf(manifest.object);
    if (named) return named === settings.ingressClass ? [] : 'foreign';
    const ingressClass = objects.get(`IngressClass//${settings.ingressClass}`);
    if (annotationOf(ingressClass, 'ingressclass.kubernetes.io/is-default-class') === 'true') return [];
    const message = `it names no class, so it is ignored unless IngressClass ${settings.ingressClass} is the default`;
    const hint = `annotate it with ${CLASS_ANNOTATION}, or add the IngressClass to the paths`;
    return [problemAt('unjudged', manifest, undefined, message, hint)];
  }
  if (kind !== 'Gateway' && !isRoute(manifest.key)) return [];
  if (kind === 'Gateway' && !textOf(dig(manifest.object, 'spec', 'gatewayClassName'))) {
    return [problemAt('error', manifest, 'spec.gatewayClassName', 'it names no class, so nothing serves it')];
  }
  const parents = referencesOf(manifest.object).filter(({ key }) => isParent(key));
  const written = [dig(manifest.object, 'spec', 'parentRefs') ?? []].flat();
  if (kind !== 'Gateway' && written.length === 0) {
    return [problemAt('error', manifest, 'spec.parentRefs', 'it names no Gateway, so nothing serves it')];
  }
  return parents.every(({ key }) => objects.has(key) && !lacksClass(key, objects)) ? 'foreign' : [];
}

function lacksClass(key: ObjectKey, objects: ReadonlyMap<ObjectKey, RawObject>): boolean {
  return (
    key.startsWith('Gateway/') &&
    !objects.has(`GatewayClass//${String(dig(objects.get(key), 'spec', 'gatewayClassName'))}`)
  );
}

/** A parent that is not there, whether or not the object has others. */
function danglingParents(manifest: Manifest, objects: ReadonlyMap<ObjectKey, RawObject>): Problem[] {
  const hintFor = (key: ObjectKey): string =>
    key.startsWith('ListenerSet/')
      ? 'fix the name, or add its file to the paths'
      : 'fix the name, add its file to the paths, or give --assume gateways';
  return referencesOf(manifest.object)
    .filter(({ key }) => isParent(key) && (!objects.has(key) || lacksClass(key, objects)))
    .map(({ key, field }) =>
      objects.has(key)
        ? problemAt('unjudged', manifest, field, `the class of ${describeKey(key)} is not in the input`, hintFor(key))
        : problemAt('error', manifest, field, `${describeKey(key)} is not in the input`, hintFor(key)),
    );
}

/** What looks meant for Kong, but is of no kind that is read. */
function passedOverProblem({ source, file, line }: PassedOver, settings: Settings): Problem | undefined {
  const [kind = '', apiVersion = ''] = [textOf(source['kind']), textOf(source['apiVersion'])];
  const group = apiVersion.includes('/') ? (apiVersion.split('/')[0] ?? '') : '';
  const name = [dig(source, 'metadata', 'namespace'), dig(source, 'metadata', 'name')].flatMap(
    (part) => textOf(part) ?? [],
  );
  const about = { file, line, object: `${kind} ${name.join('/')}`.trim(), takesDown: [] };
  if ((classOf(source) ?? settings.ingressClass) !== settings.ingressClass) return undefined;
  if (isUnsupportedKind(kind) && KONGS_GROUP.test(group))
    return { severity: 'error', ...about, field: 'kind', message: whyUnsupported(kind) };
  if (kind === 'Kustomization' && group === 'kustomize.config.k8s.io') {
    const message = 'its namespace, patches and generators are not applied';
    return { severity: 'warning', ...about, message, hint: 'kubectl kustomize FOLDER | lockstep check -' };
  }
  // Other projects have a Gateway or a Service of their own, but none a KongPlugin.
  const misplaced = isKind(kind) && /^Kong|^(HTTP|GRPC)Route$/.test(kind) && !group.endsWith('linkerd.io');
  if (misplaced)
    return {
      severity: 'error',
      ...about,
      field: 'apiVersion',
      message: `the group of ${kind} is ${KINDS[kind].group}`,
    };
  const unread =
    [GATEWAY_GROUP, KONG_GROUP].includes(group) ||
    (kind === 'Ingress' && /^(extensions|networking\.k8s\.io)$/.test(group));
  return unread
    ? { severity: 'unjudged', ...about, field: 'kind', message: `Lockstep does not read ${kind} of ${apiVersion}` }
    : undefined;
}

export function coverageOf(
  input: { readonly manifests: Manifests; readonly passedOver: readonly PassedOver[] },
  objects: ReadonlyMap<ObjectKey, RawObject>,
  checked: ReadonlySet<ObjectKey>,
  settings: Settings,
): Coverage {
  const problems = input.passedOver.flatMap((one) => passedOverProblem(one, settings) ?? []);
  const foreign = new Set<ObjectKey>();
  for (const manifest of input.manifests.values()) {
    const why = checked.has(manifest.key) ? [] : whyNoVerdict(manifest, objects, settings);
    if (why === 'foreign') foreign.add(manifest.key);
    else problems.push(...why, ...danglingParents(manifest, objects));
  }
  // More likely a forgotten flag than a run that was meant to check no route.
  const routes = [...input.manifests.values()].filter(({ key }) => isRoute(key));
  const [first] = routes;
  if (first && routes.every(({ key }) => foreign.has(key))) {
    const hint = 'give --gateway-api-controller-name and --ingress-class as the controller has them';
    problems.push(
      problemAt('unjudged', first, undefined, 'like every route here, it belongs to another controller', hint),
    );
  }
  return { problems, foreign };
}
