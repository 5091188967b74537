import { identityOf } from '../../adapters/files/manifest.ts';
import { NO_CULPRIT } from '../../fallback/blame.ts';
import { concerns, dedicatedSettings } from '../../machines/fleets/dedicated.ts';
import { watchSpecs } from '../../machines/watch-specs.ts';
import { dedicatedFleetName, tenancyOf } from '../../model/fleets.ts';
import { keyOf, parseKey, type ObjectKey } from '../../model/keys.ts';
import { MemoryObjects } from '../../model/memory-objects.ts';
import { DEFAULT_FLEET } from '../../model/node.ts';
import type { ClusterObject, Gateway } from '../../model/objects/index.ts';
import { compareText } from '../../model/order.ts';
import { entitiesIn } from '../../model/plan.ts';
import type { Plan } from '../../model/plan.ts';
import type { RawObject } from '../../model/ports/cluster.ts';
import type { Settings } from '../../model/settings.ts';
import { faultsFromKong, faultsOf, groupKeptOut, isPlugin, Preview } from '../../query/index.ts';
import type { KeptOutGroup, ObjectFault } from '../../query/index.ts';
import { readObject, type Vault } from '../../streams/index.ts';
import { annotationOf } from './fields.ts';
import type { TargetKong } from './kong.ts';

export interface CompileResult {
  readonly fleets: readonly CompiledFleet[];
  readonly faults: readonly ObjectFault[];
  readonly keptOut: readonly KeptOutGroup[];
  /** The objects that some fleet has a verdict on. */
  readonly checked: ReadonlySet<ObjectKey>;
  /** Why the shared fleet would be sent nothing. */
  readonly blocked?: string;
  /** The shared fleet's, unless it is blocked. */
  readonly plan?: Plan;
}

const byKey = (objects: readonly ClusterObject[]) => new Map(objects.map((object) => [keyOf(object), object]));

/** The objects that the controller's watches would list. */
async function watchedIn(memory: MemoryObjects, settings: Settings): Promise<RawObject[]> {
  const cluster = memory.port(() => undefined);
  const watched: RawObject[] = [];
  for (const { scope } of watchSpecs(settings).filter(({ feeds }) => feeds === 'objects')) {
    await cluster.list({ ...scope, metadataOnly: false }).forEach((event) => {
      if (event.type === 'page') watched.push(...event.items);
    });
  }
  return watched;
}

function dedicatedGateways(objects: ReadonlyMap<ObjectKey, ClusterObject>, settings: Settings): Gateway[] {
  return [...objects.values()]
    .filter((object) => object.kind === 'Gateway')
    .filter((gateway) => tenancyOf(gateway, (key) => objects.get(key), settings) === 'dedicated')
    .sort((a, b) => compareText(keyOf(a), keyOf(b)));
}

/** Like the controller, it holds back what Kong refuses and tries again, since Kong reveals errors in phases. */
async function compileFleet(objects: readonly ClusterObject[], settings: Settings, kong: TargetKong) {
  const { dedicated } = settings;
  const preview = new Preview(settings);
  preview.setProfile(kong.profile);
  preview.update(byKey(objects.filter((object) => !dedicated || concerns(dedicated, object))), Date.now());
  for (;;) {
    const errors = await kong.validate(entitiesIn(preview.plan));
    if (preview.quarantine(errors, Date.now())) continue;
    return { preview, blocked: preview.whyPushesAreBlocked() ?? (errors.length > 0 ? NO_CULPRIT : undefined) };
  }
}

/** A fleet compiles only the plugins that reach Kong. This finds the faults of unused ones too. */
async function pluginFaults(
  objects: readonly RawObject[],
  settings: Settings,
  kong: TargetKong,
  vault: Vault,
): Promise<ObjectFault[]> {
  const isOurs = (raw: RawObject): boolean =>
    (annotationOf(raw, 'kubernetes.io/ingress.class') ?? settings.ingressClass) === settings.ingressClass;
  const read = objects
    .filter((raw) => raw.kind === 'Secret' || (isPlugin(raw) && isOurs(raw)))
    .map((raw) => readObject(raw, vault));
  const preview = new Preview(settings);
  preview.setProfile(kong.profile);
  const validatePlugins = read.filter(isPlugin).map(keyOf);
  const { findings, plan } = preview.whatIf(byKey(read), Date.now(), { validatePlugins });
  const entities = entitiesIn(plan).filter(({ section }) => section === 'plugins');
  return [
    ...findings.filter(({ key }) => isPlugin(parseKey(key))).flatMap(faultsOf),
    ...faultsFromKong(await kong.validate(entities), entities),
  ];
}

export interface CompiledFleet {
  readonly name: string;
  /** Absent for the shared fleet. */
  readonly gateway?: Gateway;
  readonly preview: Preview;
  /** Why it would be sent nothing. */
  readonly blocked?: string;
}

/** What a controller that starts afresh would make of these objects, in the shared fleet and then each dedicated one. */
export async function compileFleets(
  objects: ReadonlyMap<ObjectKey, RawObject>,
  settings: Settings,
  kong: TargetKong,
  vault: Vault,
): Promise<{ stored: RawObject[]; fleets: [CompiledFleet, ...CompiledFleet[]] }> {
  const memory = new MemoryObjects({ identify: identityOf });
  const stored = [...objects].map(([key, object]) => memory.put(parseKey(key).kind, object));
  const watched = (await watchedIn(memory, settings)).map((raw) => readObject(raw, vault));
  const fleets: [CompiledFleet] = [{ name: DEFAULT_FLEET, ...(await compileFleet(watched, settings, kong)) }];
  for (const gateway of dedicatedGateways(byKey(watched), settings)) {
    const compiled = await compileFleet(watched, dedicatedSettings(settings, gateway), kong);
    fleets.push({ name: dedicatedFleetName(gateway), gateway, ...compiled });
  }
  return { stored, fleets };
}

export async function compileAll(
  objects: ReadonlyMap<ObjectKey, RawObject>,
  settings: Settings,
  kong: TargetKong,
  vault: Vault,
): Promise<CompileResult> {
  const { stored, fleets } = await compileFleets(objects, settings, kong, vault);
  const [shared] = fleets;
  const previews = fleets.map(({ preview }) => preview);
  const findings = previews.flatMap((preview) => [...objects.keys()].map((key) => preview.finding(key)));
  const held = new Set(findings.filter(({ hold }) => hold).map(({ key }) => key));
  // A namespace with a dedicated fleet is trusted there, and its unused plugins are taken to be for that fleet.
  const owners = fleets.flatMap(({ gateway }) => gateway?.namespace ?? []);
  const trustedNamespaces = settings.trustedNamespaces && [...settings.trustedNamespaces, ...owners];
  const ofPlugins = await pluginFaults(stored, { ...settings, trustedNamespaces }, kong, vault);
  return {
    fleets,
    faults: [...findings.flatMap(faultsOf), ...ofPlugins.filter(({ subject }) => !held.has(subject))],
    keptOut: groupKeptOut(previews.flatMap((preview) => preview.keptOut())),
    checked: new Set(findings.filter(({ hold, verdict }) => hold ?? verdict).map(({ key }) => key)),
    blocked: shared.blocked,
    plan: shared.blocked ? undefined : shared.preview.plan,
  };
}
