import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseAllDocuments } from 'yaml';
import type { RawObject } from '../../model/ports/cluster.ts';

export function readSamples(folder: string): RawObject[] {
  const files = readdirSync(folder).filter((name) => name.endsWith('.yaml'));
  return files.sort().flatMap((name) =>
    parseAllDocuments(readFileSync(join(folder, name), 'utf8')).flatMap((document) => {
      const [error] = document.errors;
      if (error) throw new Error(`${join(folder, name)} is not valid YAML at line ${error.linePos?.[0].line}`);
      return (document.toJS() as RawObject | null) ?? [];
    }),
  );
}
