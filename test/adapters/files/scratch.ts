import { mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';

export function scratch(files: Record<string, string | Buffer> = {}) {
  const root = mkdtempSync(join(tmpdir(), 'lockstep-'));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  const dir = join(root, 'manifests');
  mkdirSync(dir);
  const path = (name: string) => join(dir, name);
  /** By a rename, as careful editors do. */
  const write = (name: string, content: string | Buffer) => {
    mkdirSync(dirname(path(name)), { recursive: true });
    writeFileSync(join(root, 'draft'), content);
    renameSync(join(root, 'draft'), path(name));
  };
  for (const [name, content] of Object.entries(files)) write(name, content);
  return { dir, path, write };
}

export function service(name: string, port = 80): string {
  return `apiVersion: v1\nkind: Service\nmetadata:\n  name: ${name}\nspec:\n  ports:\n    - port: ${port}\n`;
}
