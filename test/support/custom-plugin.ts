import { chmodSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/**
 * Writes a plugin that does nothing into `root`, and returns the variables that make Kong load it. Its schema throws
 * when `config.mood` is `poison`, and Kong then answers 500 and names nothing.
 */
export function customPlugin(root: string, name: string): Record<string, string> {
  const folder = join(root, 'kong/plugins', name);
  mkdirSync(folder, { recursive: true });
  chmodSync(root, 0o755);
  writeFileSync(join(folder, 'handler.lua'), 'return { PRIORITY = 1, VERSION = "1" }');
  writeFileSync(
    join(folder, 'schema.lua'),
    `local function check(mood) return mood ~= "poison" or error("a bug in the schema") end
     local mood = { type = "string", custom_validator = check }
     return { name = "${name}", fields = { { config = { type = "record", fields = { { mood = mood } } } } } }`,
  );
  return { KONG_PLUGINS: `bundled,${name}`, KONG_LUA_PACKAGE_PATH: `${root}/?.lua;;` };
}
