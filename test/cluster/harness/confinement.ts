import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { newFolder } from './network.ts';
import type { Command } from './process.ts';
import type { Mount } from './volumes.ts';

const quoted = (text: string): string => `'${text.replaceAll("'", `'\\''`)}'`;

/**
 * Runs the bundle as its image would be run: in a read-only root that holds only Node, the system's libraries, `dist`,
 * the companion plugin and the mounts. When the tests are root, it is user 1000 and has no capabilities.
 */
export function confined(bundle: string, mounts: Mount[], { args, env }: Omit<Command, 'path'>): Command {
  const root = newFolder();
  const node = realpathSync(process.execPath);
  const system = ['/usr', '/lib', '/lib64'].filter(existsSync).map((path) => ({ path, folder: path }));
  const all: Mount[] = [
    ...system,
    { path: '/proc', folder: '/proc', writable: true },
    { path: '/node', folder: dirname(dirname(node)) },
    { path: '/app/dist', folder: dirname(bundle) },
    { path: '/app/kong-plugin', folder: `${dirname(dirname(bundle))}/kong-plugin` },
    ...mounts,
  ];
  const user = process.getuid?.() === 0 ? '--setuid 1000 --setgid 1000' : '';
  const script = [
    `mount -t tmpfs -o mode=755 root ${quoted(root)}`,
    ...all.flatMap(({ path, folder, writable }) => {
      const target = quoted(root + path);
      const bind = [`mkdir -p ${target}`, `mount --rbind ${quoted(folder)} ${target}`];
      return writable ? bind : [...bind, `mount -o remount,bind,ro ${target}`];
    }),
    `cp ${quoted(`${dirname(dirname(bundle))}/package.json`)} ${quoted(`${root}/app`)}`,
    `mount -o remount,bind,ro ${quoted(root)}`,
    `exec unshare --root ${quoted(root)} --wd /app ${user} "$@"`,
  ];
  const entrypoint = [`/node/bin/${basename(node)}`, `dist/${basename(bundle)}`];
  return { path: 'unshare', args: ['--mount', 'sh', '-ec', script.join('\n'), 'sh', ...entrypoint, ...args], env };
}
