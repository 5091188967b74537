import { readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { parse } from 'yaml';
import type { KubeObject } from './api.ts';
import { oncePerRun } from './once-per-run.ts';
import { crdFiles } from './prerequisites.ts';

export const CRD_SETS = ['gateway-api', 'kong'];

const pluralOf = (file: string): string => basename(file, '.yaml').replace(/.*_/, '');

/** Descriptions are most of a CRD's size and of the time it takes to install, and decide nothing. */
async function withoutDescriptions(file: string): Promise<KubeObject> {
  const folder = await oncePerRun(`crd-${pluralOf(file)}`, (draft) => {
    const keep = (key: string, value: unknown): unknown =>
      key === 'description' && typeof value === 'string' ? undefined : value;
    writeFileSync(join(draft, 'crd.json'), JSON.stringify(parse(readFileSync(file, 'utf8')), keep));
  });
  return JSON.parse(readFileSync(join(folder, 'crd.json'), 'utf8'));
}

/** By set (`gateway-api`, `kong`) or by plural (`httproutes`). */
export function readCrds(names: string[]): Promise<KubeObject[]> {
  const all = CRD_SETS.flatMap(crdFiles);
  const files = names.flatMap((name) => {
    const found = CRD_SETS.includes(name) ? crdFiles(name) : all.filter((file) => pluralOf(file) === name);
    if (found.length === 0) throw new Error(`No CRD is called ${name}. There are: ${all.map(pluralOf).join(', ')}`);
    return found;
  });
  return Promise.all([...new Set(files)].map(withoutDescriptions));
}
