import { randomBytes } from 'node:crypto';
import { readManifests, withNamespaces, type Problem as FileProblem } from '../../adapters/files/index.ts';
import { renderDocument } from '../../adapters/kong/index.ts';
import { describeKey, parseKey, type ObjectKey } from '../../model/keys.ts';
import { DEFAULT_FLEET } from '../../model/node.ts';
import { compareText } from '../../model/order.ts';
import type { Profile } from '../../model/plan.ts';
import type { Settings } from '../../model/settings.ts';
import { isPlugin } from '../../runtime/dry-run/index.ts';
import { Vault } from '../../streams/index.ts';
import type { Flags } from '../flags/index.ts';
import { remarksOn } from '../flags/remarks.ts';
import { settingsOf } from '../settings.ts';
import type { Assumable } from './command.ts';
import { coverageOf } from './coverage.ts';
import { judge } from './judge.ts';
import { openKong } from './kong.ts';
import { problemsOf } from './problems.ts';
import type { Problem, Report } from './report.ts';
import { ASSUMED_CLASS, referencesOf, standInsFor } from './stand-ins.ts';

export interface CheckOptions {
  readonly paths: readonly string[];
  readonly flags: Flags;
  readonly routerFlavor?: Profile['flavor'];
  readonly assume: readonly Assumable[];
}

/** What KIC puts in a secret's place. */
const REDACTED = '{vault://redacted-value}';

/**
 * Those of a controller that starts afresh on a folder, and has Kong's schemas judge all that it would send. If this runs
 * in a pod, that pod's namespace is not the installation's.
 */
function checkSettings(flags: Flags): Settings {
  return { ...settingsOf({ ...flags, manifests: '.' }, {}, ''), settleMs: 0, vetLimit: Number.MAX_SAFE_INTEGER };
}

function inFile(severity: Problem['severity']): (problem: FileProblem) => Problem {
  return ({ file, line, message }) => {
    const cause = message.slice(`${file}${line ? `:${line}` : ''}: `.length);
    return { severity, file, line, message: cause, takesDown: [] };
  };
}

function resultOf(problems: readonly Problem[], pushesHeld: string | undefined): Report['result'] {
  if (pushesHeld || problems.some(({ severity }) => severity === 'error')) return 'refused';
  return problems.some(({ severity }) => severity === 'unjudged') ? 'incomplete' : 'clean';
}

function notChecked(real: boolean, unvetted: readonly string[], foreign: readonly string[]): string[] {
  return [
    real
      ? 'What Kong finds only in a whole configuration: its schemas were asked about each route and plugin alone.'
      : "Plugins' names and settings, and whether Kong takes each regular expression. For those, give --kong-admin-url.",
    "Endpoints, what ExternalNames resolve to, the CRDs' own schemas, and conflicts with objects that are not in the input.",
    ...(real && unvetted.length > 0 ? [`Settings that come from an assumed Secret: ${unvetted.join(', ')}.`] : []),
    ...(foreign.length > 0 ? [`What is not this controller's: ${foreign.join(', ')}.`] : []),
  ];
}

/** Throws one line when it cannot run. */
export async function check({ paths, flags, routerFlavor, assume }: CheckOptions): Promise<Report> {
  if (paths.length === 0) throw new Error('name files or folders to check, or - for standard input');
  const remarks = remarksOn(flags, {});
  const input = await readManifests(paths);
  // A part must not pass for the whole: what a broken file holds would be reported as missing.
  if (input.problems.length > 0) {
    return {
      result: 'incomplete',
      objects: 0,
      problems: input.problems.map(inFile('error')),
      assumed: [],
      notChecked: [],
    };
  }
  if (input.manifests.length + input.passedOver.length === 0)
    throw new Error(`there is no object in ${paths.join(', ')}`);

  const settings = checkSettings(flags);
  const manifests = new Map(input.manifests.map((manifest) => [manifest.key, manifest]));
  const written = withNamespaces(input.manifests);
  const standIns = standInsFor(written, assume, settings);
  const objects = new Map([...written, ...standIns]);
  const unvetted = input.manifests
    .filter(({ key, object }) => isPlugin(parseKey(key)) && referencesOf(object).some((one) => standIns.has(one.key)))
    .map(({ key }) => key);
  const unreal = new Set<ObjectKey>([...unvetted, ...standIns.keys()]);

  const vault = new Vault(randomBytes(32));
  const kong = await openKong({ flags, routerFlavor, unsealer: vault, isReal: ({ owner }) => !unreal.has(owner) });
  const { core, issues, keptOut, isJudged } = await judge(objects, settings, kong, vault).finally(() =>
    kong.port.close(),
  );

  const coverage = coverageOf({ manifests, passedOver: input.passedOver }, objects, isJudged, settings);
  const problems = [...problemsOf(issues, manifests), ...coverage.problems, ...input.duplicates.map(inFile('warning'))];
  problems.sort((a, b) => compareText(a.file, b.file) || (a.line ?? 0) - (b.line ?? 0));
  const pushesHeld = core.view().fleets[0]?.pushesHeld;
  const plan = pushesHeld ? undefined : core.diagnostics(DEFAULT_FLEET).successful;
  return {
    result: resultOf(problems, pushesHeld),
    objects: manifests.size,
    kong: { flavor: kong.profile.flavor, version: kong.version },
    problems,
    ...(keptOut.length > 0 && { keptOut }),
    pushesHeld,
    assumed: [...standIns.keys()]
      .filter((key) => key !== ASSUMED_CLASS)
      .sort(compareText)
      .map(describeKey),
    notChecked: [...notChecked(kong.version !== undefined, unvetted.map(describeKey), coverage.foreign), ...remarks],
    config: plan && renderDocument(plan, () => REDACTED),
  };
}
