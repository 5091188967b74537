import { basename } from 'node:path';
import { stringify } from 'yaml';
import { check } from '../../src/cli/check/check.ts';
import type { CheckOptions } from '../../src/cli/check/options.ts';
import { asText } from '../../src/cli/check/text.ts';
import { readFlags, type GivenFlags } from '../../src/cli/flags/index.ts';
import { scratch } from '../adapters/files/scratch.ts';
import { FOUNDATION, service } from '../support/manifests.ts';

export const yaml = (objects: readonly object[]) => objects.map((object) => stringify(object)).join('---\n');
const PLATFORM = yaml([...FOUNDATION, service('web')]);
export const fromSecret = (name: string) => ({ configFrom: { secretKeyRef: { name, key: 'config' } } });

type Options = Partial<Omit<CheckOptions, 'flags'>> & { flags?: GivenFlags; platform?: string };

/** Checks `team.yaml` beside a Gateway and the Service `web`. `at` gives the text of a place's line. */
export async function checked(
  team: readonly object[] | string,
  { flags = {}, platform = PLATFORM, ...rest }: Options = {},
) {
  const files: Record<string, string> = {
    'platform.yaml': platform,
    'team.yaml': typeof team === 'string' ? team : yaml(team),
  };
  const { dir } = scratch(files);
  const report = await check({ paths: [dir], flags: readFlags(flags, {}), assume: [], ...rest });
  const at = ({ file, line = 0 }: { file: string; line?: number }) =>
    files[basename(file)]?.split('\n')[line - 1]?.trim();
  const problems = report.problems.map((problem) => ({
    ...problem,
    at: at(problem),
    takesDown: problem.takesDown.map(({ object, effect }) => `${effect} ${object}`),
  }));
  return { ...report, problems, text: asText(report).replaceAll(`${dir}/`, '') };
}
