import { isUtf8 } from 'node:buffer';
import { createReadStream } from 'node:fs';
import { describeKey, type ObjectKey } from '../../model/keys.ts';
import { findFiles } from './find-files.ts';
import { parseManifests, type Manifest, type PassedOver } from './manifest.ts';
import { LIMITS, problemFrom, problemIn, UnusableFileError, type Problem } from './problem.ts';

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

const STANDARD_INPUT = '-';

/** Reads files, folders with all that is under them, and for `-` standard input. Never throws. */
export async function readManifests(paths: readonly string[]): Promise<ManifestSet & { passedOver: PassedOver[] }> {
  const { files, problems } = await findFiles(paths.filter((path) => path !== STANDARD_INPUT));
  const contents: FileContent[] = [];
  const passedOver: PassedOver[] = [];
  const onOther = (other: PassedOver): void => void passedOver.push(other);
  for (const file of files.keys()) contents.push(await readManifestFile(file, onOther));
  if (paths.includes(STANDARD_INPUT)) {
    const content = await readManifestFile('<stdin>', onOther, process.stdin);
    // Empty input is an error, because a failed `helm template` or `kustomize build` prints nothing.
    contents.push(content.blank ? { manifests: [], problem: problemIn('<stdin>', 'is empty') } : content);
  }
  return {
    passedOver,
    ...withoutDuplicates(contents.flatMap(({ manifests }) => manifests)),
    problems: [...problems, ...contents.flatMap(({ problem }) => problem ?? [])],
  };
}

export async function readManifestFile(
  file: string,
  onOther?: (other: PassedOver) => void,
  stream?: AsyncIterable<Buffer>,
): Promise<FileContent> {
  try {
    const chunks: Buffer[] = [];
    let size = 0;
    for await (const chunk of stream ?? (createReadStream(file) as AsyncIterable<Buffer>)) {
      size += chunk.length;
      if (size > LIMITS.fileBytes) throw new UnusableFileError(`is larger than ${LIMITS.fileBytes / 2 ** 20} MiB`);
      chunks.push(chunk);
    }
    const bytes = Buffer.concat(chunks);
    const text = new TextDecoder().decode(bytes);
    const lineWith = (character: string): number => text.slice(0, text.indexOf(character)).split('\n').length;
    if (!isUtf8(bytes)) throw new UnusableFileError('is not valid UTF-8; save it as UTF-8', lineWith('\uFFFD'));
    if (text.includes('\0'))
      throw new UnusableFileError('has a zero byte: it is half-written, or not UTF-8', lineWith('\0'));
    return { manifests: parseManifests(file, text, onOther), blank: text === '' };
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
