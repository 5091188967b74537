import { randomBytes } from 'node:crypto';
import { readManifests, type Input, type Problem as FileProblem } from '../../adapters/files/index.ts';
import { renderDocument } from '../../adapters/kong/index.ts';
import { describeKey, type ObjectKey } from '../../model/keys.ts';
import { compareText } from '../../model/order.ts';
import { Vault } from '../../streams/index.ts';
import { remarksOn } from '../flags/remarks.ts';
import { compileAll } from './compile.ts';
import { coverageOf } from './coverage.ts';
import { readExpectations, unmetExpectations } from './expectations.ts';
import { checkNamespace, complete, isMadeUp, servedBy } from './input.ts';
import { openKong } from './kong.ts';
import type { CheckOptions } from './options.ts';
import { problemsOf } from './problems.ts';
import type { Place, Problem, Report } from './report.ts';
import { fieldProblems, pluginNameProblems } from './spelling.ts';

/** What KIC puts in a secret's place. */
const REDACTED = '{vault://redacted-value}';

function inFile(severity: Problem['severity']): (problem: FileProblem) => Problem {
  return ({ file, line, message }) => {
    const cause = message.slice(`${file}${line ? `:${line}` : ''}: `.length);
    return { severity, file, line, message: cause, takesDown: [] };
  };
}

function withTemplates(problems: readonly Problem[], input: Input): Problem[] {
  const placed = <T extends Place>(place: T): T => ({
    ...place,
    template: input.templateAt(place.file, place.line ?? 0),
  });
  return problems.map((problem) => ({ ...placed(problem), takesDown: problem.takesDown.map(placed) }));
}

function resultOf(problems: readonly Problem[], blocked: string | undefined, strict = false): Report['result'] {
  const found = new Set(problems.map(({ severity }) => severity));
  if (blocked || found.has('error') || (strict && found.has('warning'))) return 'refused';
  return found.has('unjudged') ? 'incomplete' : 'clean';
}

function notChecked(real: boolean, unvetted: readonly ObjectKey[], foreign: readonly ObjectKey[]): string[] {
  const names = (keys: readonly ObjectKey[]): string => keys.map(describeKey).join(', ');
  return [
    real
      ? 'What Kong finds only in a whole configuration: its schemas were asked about each route and plugin alone.'
      : "Plugins' settings, custom plugins' names, and whether Kong takes each regular expression. For those, give --kong-admin-url.",
    "Endpoints, what ExternalNames resolve to, the CRDs' own schemas, and conflicts with objects that are not in the input.",
    ...(real && unvetted.length > 0 ? [`Settings that come from an assumed Secret: ${names(unvetted)}.`] : []),
    ...(foreign.length > 0 ? [`What is not this controller's: ${names(foreign)}.`] : []),
  ];
}

/** Throws one line when it cannot run. */
export async function check(options: CheckOptions): Promise<Report> {
  const { paths, flags, customPlugins = [], expect = [] } = options;
  if (paths.length === 0) throw new Error('name files or folders to check, or - for standard input');
  checkNamespace(options.namespace);
  const remarks = remarksOn(flags, {});
  const input = await readManifests(paths, options.namespace, { except: expect });
  const { expectations, problems: unreadable } = await readExpectations(expect);
  const unread = [...input.problems, ...unreadable];
  // Stop here, or the objects in a broken file would be reported as missing.
  if (unread.length > 0) {
    return {
      result: 'incomplete',
      objects: 0,
      problems: withTemplates(unread.map(inFile('error')), input),
      assumed: [],
      notChecked: [],
    };
  }
  if (input.manifests.length + input.passedOver.length === 0)
    throw new Error(`there is no object in ${paths.join(', ')}`);

  const completed = complete(input, options);
  const { settings, manifests, placeholders, objects, assumed, unvetted } = completed;
  const vault = new Vault(randomBytes(32));
  const kong = await openKong(options, vault, ({ owner }) => isMadeUp(completed, owner));
  const compiled = await compileAll(objects, settings, kong, vault).finally(() => kong.close());
  const { fleets, faults, keptOut, checked, blocked, plan } = compiled;

  const coverage = coverageOf({ manifests, passedOver: input.passedOver }, objects, checked, settings);
  const ours = input.manifests.filter(({ key }) => !coverage.foreign.has(key));
  const ofFields = ours.flatMap(fieldProblems);
  const told = new Set(ofFields.map(({ object, field }) => `${object} ${field}`));
  const problems = [
    // Placeholders have no hostnames, so two that are asked for the same port clash where the real Gateways need not.
    ...problemsOf(
      faults.filter(({ gateway }) => !gateway || !placeholders.has(gateway)),
      manifests,
    ).filter(({ object, field }) => !told.has(`${object} ${field}`)),
    ...coverage.problems,
    ...ofFields,
    ...(kong.version ? [] : ours.flatMap((manifest) => pluginNameProblems(manifest, customPlugins))),
    ...unmetExpectations(expectations, servedBy(fleets, completed)),
    ...input.duplicates.map(inFile('warning')),
  ];
  problems.sort((a, b) => compareText(a.file, b.file) || (a.line ?? 0) - (b.line ?? 0));
  return {
    result: resultOf(problems, blocked, options.strict),
    objects: manifests.size,
    kong: { flavor: kong.profile.flavor, version: kong.version },
    problems: withTemplates(problems, input),
    ...(keptOut.length > 0 && { keptOut }),
    pushesHeld: blocked,
    assumed,
    ...(expect.length > 0 && { expectations: expectations.length }),
    notChecked: [...notChecked(kong.version !== undefined, unvetted, [...coverage.foreign]), ...remarks],
    config: plan && renderDocument(plan, () => REDACTED),
  };
}
