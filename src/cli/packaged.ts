import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { COMPANION } from '../model/companion.ts';

/** A folder that ships with Lockstep. It looks upwards, since this code runs both from its source and from the bundle. */
export function packagedFolder(name: string, from = import.meta.dirname): string {
  const folder = join(from, name);
  if (existsSync(folder)) return folder;
  if (dirname(from) === from) throw new Error(`there is no ${name} folder in or above ${import.meta.dirname}`);
  return packagedFolder(name, dirname(from));
}

export const pluginFolder = (): string => packagedFolder(join('kong-plugin', COMPANION));

/** The companion plugin's files, by name. */
export function pluginFiles(): Record<string, string> {
  const folder = pluginFolder();
  const names = readdirSync(folder).sort();
  return Object.fromEntries(names.map((name) => [name, readFileSync(join(folder, name), 'utf8')]));
}
