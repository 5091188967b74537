// Lets `npm run demo` and `npm test` work on a fresh clone: installs the packages, unless each is there as pinned.
import { spawnSync } from 'node:child_process';
import { existsSync, lstatSync, readFileSync } from 'node:fs';

const read = (path) => (existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')) : {});
const { dependencies, devDependencies } = read('package.json');
const complete = Object.entries({ ...dependencies, ...devDependencies }).every(
  ([name, version]) => read(`node_modules/${name}/package.json`).version === version,
);
// `npm ci` would empty the folder behind a link, which belongs to another checkout.
const borrowed = lstatSync('node_modules', { throwIfNoEntry: false })?.isSymbolicLink();
if (!complete && !borrowed) {
  process.exitCode =
    spawnSync('npm ci --include=dev --no-audit --no-fund', { shell: true, stdio: 'inherit' }).status ?? 1;
}
