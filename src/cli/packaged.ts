import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** A folder that ships with Lockstep. It looks upwards, since this code runs both from its source and from the bundle. */
export function packagedFolder(name: string, from = import.meta.dirname): string {
  const folder = join(from, name);
  if (existsSync(folder)) return folder;
  if (dirname(from) === from) throw new Error(`there is no ${name} folder in or above ${import.meta.dirname}`);
  return packagedFolder(name, dirname(from));
}
