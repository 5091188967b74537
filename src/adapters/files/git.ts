import { execFileSync } from 'node:child_process';
import { existsSync, readlinkSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { isAbsolute, join, posix } from 'node:path';

/**
 * Calls `use` with a copy of `REVISION` or `REVISION:PATH`, which is removed afterwards. As in git, a path is from the
 * repository's root unless it starts with a dot. Without one, it is the current folder. Throws one line.
 */
export async function withRevision<T>(text: string, use: (path: string) => Promise<T>): Promise<T> {
  const [, revision = '', given = '.'] = /^((?:[^:{]|\{[^}]*\})*)(?::(.*))?$/s.exec(text) ?? [];
  const scratch = await mkdtemp(join(tmpdir(), 'lockstep-'));
  // With an index of its own, the repository stays as it is.
  const env = { ...process.env, GIT_INDEX_FILE: join(scratch, 'index') };
  const git = (args: string[], cwd?: string, input?: string): string =>
    execFileSync('git', ['--literal-pathspecs', ...args], {
      cwd,
      env,
      input,
      encoding: 'utf8',
      stdio: 'pipe',
      maxBuffer: Infinity,
    });
  try {
    let path: string, links: string[];
    try {
      const [root, prefix = ''] = git(['rev-parse', '--show-toplevel', '--show-prefix']).split('\n');
      path = posix.join(/^\.\.?(\/|$)/.test(given) ? prefix : '', given);
      git(['read-tree', git(['rev-parse', '--verify', '--end-of-options', `${revision}^{tree}`]).trim()], root);
      // A link may lead anywhere in the tree, and the path itself may pass through one.
      const entries = git(['ls-files', '--stage', '-z', '--', path], root);
      links = [...entries.matchAll(/(?:^|\0)120000 [^\t]*\t([^\0]*)/g)].map(([, link]) => link as string);
      const files = git(['ls-files', '-z', '--', entries === '' || links.length > 0 ? '.' : path], root);
      git(['checkout-index', '-z', '--stdin', '--ignore-skip-worktree-bits', `--prefix=${scratch}/tree/`], root, files);
    } catch (error) {
      const { stderr, message } = error as Error & { stderr?: string };
      throw new Error(
        `${text} is no file or folder, nor a git revision (${(stderr || message).trim().split('\n').at(-1)})`,
      );
    }
    const outside = links.find((link) => isAbsolute(readlinkSync(join(scratch, 'tree', link))));
    if (outside) throw new Error(`${outside} is a link to an absolute path, which has no revisions`);
    const copy = join(scratch, 'tree', path);
    if (!existsSync(copy)) throw new Error(`the revision ${revision} has no ${path}`);
    return await use(copy);
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}
