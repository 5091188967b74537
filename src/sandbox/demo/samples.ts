import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parseAllDocuments } from 'yaml';
import type { RawObject } from '../../model/ports/cluster.ts';

/** Looks upwards, since this code runs both from its source and from the bundle. */
function findSamples(from: string): string {
  const folder = join(from, 'samples');
  if (existsSync(folder)) return folder;
  if (dirname(from) === from) throw new Error(`there is no samples folder in or above ${import.meta.dirname}`);
  return findSamples(dirname(from));
}

export function readSamples(): RawObject[] {
  const folder = findSamples(import.meta.dirname);
  const files = readdirSync(folder).filter((name) => name.endsWith('.yaml'));
  return files.sort().flatMap((name) =>
    parseAllDocuments(readFileSync(join(folder, name), 'utf8')).flatMap((document) => {
      const [error] = document.errors;
      if (error) throw new Error(`${join(folder, name)} is not valid YAML at line ${error.linePos?.[0].line}`);
      return (document.toJS() as RawObject | null) ?? [];
    }),
  );
}
