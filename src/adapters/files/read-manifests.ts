import { createReadStream } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { describeKey, type ObjectKey } from '../../model/keys.ts';
import { decode } from './decode.ts';
import { findFiles } from './find-files.ts';
import { parseManifests, type Manifest } from './manifest.ts';
import { LIMITS, problemFrom, problemIn, Unusable, type Problem } from './problem.ts';

export interface FileContent {
  readonly manifests: readonly Manifest[];
  /** When set, there are no manifests. */
  readonly problem?: Problem;
  /** The file holds no text at all. */
  readonly blank?: boolean;
}

export interface ManifestSet {
  /** One for each object. */
  readonly manifests: readonly Manifest[];
  /** Files and folders that could not be used. With any of these, `manifests` is only a part. */
  readonly problems: readonly Problem[];
  /** Objects that are defined more than once. As with `kubectl apply`, the last one counts. */
  readonly duplicates: readonly Problem[];
}

/** Reads files, and folders with all that is under them. Never throws. */
export async function readManifests(paths: readonly string[]): Promise<ManifestSet> {
  const { files, problems } = await findFiles(paths);
  const contents: FileContent[] = [];
  for (const file of files.keys()) contents.push(await readManifestFile(file));
  return {
    ...withoutDuplicates(contents.flatMap(({ manifests }) => manifests)),
    problems: [...problems, ...contents.flatMap(({ problem }) => problem ?? [])],
  };
}

export async function readManifestFile(file: string): Promise<FileContent> {
  try {
    const bytes = await buffer(createReadStream(file, { end: LIMITS.fileBytes }));
    if (bytes.length > LIMITS.fileBytes) throw new Unusable(`is larger than ${LIMITS.fileBytes / 2 ** 20} MiB`);
    const text = decode(bytes);
    return { manifests: parseManifests(file, text), blank: text === '' };
  } catch (error) {
    return { manifests: [], problem: problemFrom(file, error) };
  }
}

export function withoutDuplicates(all: readonly Manifest[]): Pick<ManifestSet, 'manifests' | 'duplicates'> {
  const last = new Map<ObjectKey, Manifest>(all.map((manifest) => [manifest.key, manifest]));
  const duplicates = all.flatMap((manifest) => {
    const { key, file, line } = manifest;
    const used = last.get(key) ?? manifest;
    if (used === manifest) return [];
    return problemIn(
      file,
      `${describeKey(key)} is defined again at ${used.file}:${used.line}, and that one counts`,
      line,
    );
  });
  return { manifests: [...last.values()], duplicates };
}
