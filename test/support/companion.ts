import { chmodSync, cpSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

/** With `LOCKSTEP_COMPANION`, every gateway that a test starts has the companion plugin, unless the test says. */
export const COMPANION_BY_DEFAULT = Boolean(process.env['LOCKSTEP_COMPANION']);

/** Writes the companion plugin into `root`, and returns `env` with what makes Kong load it. */
export function withCompanionIn(root: string, env: Record<string, string> = {}): Record<string, string> {
  const source = fileURLToPath(new URL('../../kong-plugin/lockstep', import.meta.url));
  cpSync(source, join(root, 'kong/plugins/lockstep'), { recursive: true });
  chmodSync(root, 0o755);
  return {
    ...env,
    KONG_PLUGINS: `${env['KONG_PLUGINS'] ?? 'bundled'},lockstep`,
    KONG_LUA_PACKAGE_PATH: `${root}/?.lua;${env['KONG_LUA_PACKAGE_PATH'] ?? ';'}`,
  };
}
