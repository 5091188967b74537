/** Each level costs a tracked read, so the path indexes file all deeper paths together. */
const MOST_FOLDERS = 8;

/** `/a/b` gives `/` and `/a/`. */
export function foldersOf(path: string, most = MOST_FOLDERS): string[] {
  const folders: string[] = [];
  for (let end = path.indexOf('/'); end >= 0 && folders.length < most; end = path.indexOf('/', end + 1))
    folders.push(path.slice(0, end + 1));
  return folders;
}

/** Takes the path itself as a folder too: `/a/b` and `/a/b/` both give `/`, `/a/` and `/a/b/`. */
export function foldersAbove(path: string): string[] {
  return foldersOf(`/${path}/`.replaceAll(/\/+/g, '/'), Infinity);
}
