import { isUtf8 } from 'node:buffer';
import { createReadStream } from 'node:fs';
import { resolve } from 'node:path';
import { describeKey, type ObjectKey } from '../../model/keys.ts';
import type { DocumentCache } from './document-cache.ts';
import { findFiles } from './find-files.ts';
import { helmTemplatesIn, type TemplateAt } from './helm-templates.ts';
import { parseManifests, type Manifest, type ParseOptions, type PassedOver } from './manifest.ts';
import { LIMITS, problemFrom, problemIn, UnusableFileError, type Problem } from './problem.ts';

export interface FileContent {
  readonly manifests: readonly Manifest[];
  /** When set, there are no manifests. */
  readonly problem?: Problem;
  /** The file holds no text at all. */
  readonly blank?: boolean;
  readonly templateAt?: TemplateAt;
}

export interface ManifestSet {
  /** One for each object. */
  readonly manifests: readonly Manifest[];
  /** Files and folders that could not be used. With any of these, `manifests` is only a part. */
  readonly problems: readonly Problem[];
  /** Objects that are defined more than once. As with `kubectl apply`, the last one counts. */
  readonly duplicates: readonly Problem[];
}

export interface Input extends ManifestSet {
  readonly passedOver: readonly PassedOver[];
  /** The Helm template that a line of a file came from. */
  templateAt(file: string, line: number): string | undefined;
}

const STANDARD_INPUT = '-';

/** Reads files, folders with all that is under them, and for `-` standard input. Never throws. */
export async function readManifests(
  paths: readonly string[],
  namespace?: string,
  { except = [], cache }: { except?: readonly string[]; cache?: DocumentCache } = {},
): Promise<Input> {
  const { files, problems } = await findFiles(paths.filter((path) => path !== STANDARD_INPUT));
  const byFile = new Map<string, FileContent>();
  const passedOver: PassedOver[] = [];
  const options: ParseOptions = { namespace, cache, onOther: (other) => passedOver.push(other) };
  const excepted = new Set(except.map((file) => resolve(file)));
  for (const file of files.keys())
    if (!excepted.has(resolve(file))) byFile.set(file, await readManifestFile(file, options));
  if (paths.includes(STANDARD_INPUT)) {
    const content = await readManifestFile('<stdin>', options, process.stdin);
    // Empty input is an error, because a failed `helm template` or `kustomize build` prints nothing.
    byFile.set('<stdin>', content.blank ? { manifests: [], problem: problemIn('<stdin>', 'is empty') } : content);
  }
  const contents = [...byFile.values()];
  return {
    passedOver,
    ...withoutDuplicates(contents.flatMap(({ manifests }) => manifests)),
    problems: [...problems, ...contents.flatMap(({ problem }) => problem ?? [])],
    templateAt: (file, line) => byFile.get(file)?.templateAt?.(line),
  };
}

/** Throws `UnusableFileError`. */
export async function readText(stream: AsyncIterable<Buffer>): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of stream) {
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
  return text;
}

export async function readManifestFile(
  file: string,
  options: ParseOptions,
  stream?: AsyncIterable<Buffer>,
): Promise<FileContent> {
  let templateAt: TemplateAt | undefined;
  try {
    const text = await readText(stream ?? createReadStream(file));
    templateAt = helmTemplatesIn(text);
    return { manifests: parseManifests(file, text, options), blank: text === '', templateAt };
  } catch (error) {
    return { manifests: [], problem: problemFrom(file, error), templateAt };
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
