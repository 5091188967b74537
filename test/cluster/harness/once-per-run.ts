import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { newFolder, runFolder } from './network.ts';
import { Hopeless, waitFor } from './wait.ts';

/** A folder that the first test file to need it fills, while the others wait. */
export async function oncePerRun(name: string, fill: (folder: string) => unknown): Promise<string> {
  const folder = join(runFolder(), name);
  const failure = join(`${folder}.claim`, 'failure');
  if (mkdirSync(`${folder}.claim`, { recursive: true })) {
    const draft = newFolder();
    try {
      await fill(draft);
      renameSync(draft, folder);
    } catch (error) {
      writeFileSync(failure, String(error));
    }
  }
  return waitFor(`${name} to be made`, () => {
    if (existsSync(failure)) throw new Hopeless(`Could not make ${name}: ${readFileSync(failure, 'utf8')}`);
    return existsSync(folder) && folder;
  });
}
