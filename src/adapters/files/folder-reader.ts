import { relative, sep } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { dequal } from 'dequal';
import { isUnsupportedKind, whyUnsupported } from '../unsupported-kinds.ts';
import { findFiles, type Listing } from './find-files.ts';
import type { Manifest, PassedOver } from './manifest.ts';
import { problemIn, type Problem } from './problem.ts';
import { readManifestFile, withoutDuplicates, type FileContent, type ManifestSet } from './read-manifests.ts';

/** A folder that is never quiet is read after this many waits, except for the files that keep changing. */
const MAX_WAITS = 10;

/** `unsupported` names the objects that KIC would serve and Lockstep does not. */
export type FolderContent = ManifestSet & { readonly unsupported: readonly Problem[] };

function whyNotServed({ file, line, source: { kind, apiVersion } }: PassedOver): Problem[] {
  const isKongs = typeof apiVersion === 'string' && apiVersion.includes('konghq.com/');
  return isKongs && typeof kind === 'string' && isUnsupportedKind(kind)
    ? [problemIn(file, whyUnsupported(kind), line)]
    : [];
}

/** Reads a folder repeatedly. A file that cannot be read keeps the objects that it had before. */
export class FolderReader {
  readonly #dir: string;
  readonly #quietMs: number;
  readonly #onListing: (listing: Listing) => void;
  readonly #cache = new Map<string, { stamp: string; content: FileContent; unsupported: Problem[] }>();
  #last: { listing: Listing; problems: readonly Problem[] } | undefined;
  /** Each object in use, with the file that it is attributed to. */
  #inUse: { path: string; manifest: Manifest }[] = [];

  constructor(dir: string, quietMs: number, onListing: (listing: Listing) => void) {
    this.#dir = dir;
    this.#quietMs = quietMs;
    this.#onListing = onListing;
  }

  /** Waits until the folder is quiet, so that one edit is seen whole. Undefined if nothing has changed. */
  async read(): Promise<FolderContent | undefined> {
    let listing = await this.#list();
    if (this.#last?.problems.length === 0 && dequal(listing, this.#last.listing)) return undefined;
    for (let waits = 1; ; waits++) {
      await sleep(this.#quietMs);
      await this.#load(listing);
      const after = await this.#list();
      if (dequal(after, listing) || waits === MAX_WAITS) return this.#combine(after);
      listing = after;
    }
  }

  async #list(): Promise<Listing> {
    const listing = await findFiles([this.#dir]);
    this.#onListing(listing);
    return listing;
  }

  async #load({ files }: Listing): Promise<void> {
    for (const file of this.#cache.keys()) if (!files.has(file)) this.#cache.delete(file);
    for (const [file, stamp] of files) {
      const cached = this.#cache.get(file);
      // A problem with no line, such as an I/O error, may go away without an edit, so the file is read again.
      const transient = cached?.content.problem && !cached.content.problem.line;
      if (cached?.stamp === stamp && !transient) continue;
      const unsupported: Problem[] = [];
      const content = await readManifestFile(file, { onOther: (other) => unsupported.push(...whyNotServed(other)) });
      this.#cache.set(file, { stamp, content, unsupported });
    }
  }

  #combine(listing: Listing): FolderContent {
    const contents = [...listing.files].map(([file, stamp]) => this.#contentOf(file, stamp));
    const problems = [...listing.problems, ...contents.flatMap(({ problem }) => problem ?? [])];
    const { manifests, duplicates } = withoutDuplicates(contents.flatMap((content) => content.manifests));

    // An object that vanishes in the edit that breaks a file may have been moved there.
    const justBroken = problems.find(({ file }) => !this.#last?.problems.some((known) => known.file === file));
    const defined = new Set(manifests.map(({ key }) => key));
    const kept = this.#inUse.flatMap(({ path, manifest }) => {
      if (defined.has(manifest.key)) return [];
      if (problems.some(({ file }) => relative(file, path).split(sep)[0] !== '..')) return { path, manifest };
      return justBroken ? { path: justBroken.file, manifest } : [];
    });
    this.#inUse = [...manifests.map((manifest) => ({ path: manifest.file, manifest })), ...kept];
    this.#last = { listing, problems };
    const unsupported = [...this.#cache.values()].flatMap((cached) => cached.unsupported);
    return { manifests: this.#inUse.map(({ manifest }) => manifest), problems, duplicates, unsupported };
  }

  #contentOf(file: string, stamp: string): FileContent {
    const cached = this.#cache.get(file);
    const unusable = (cause: string) => ({ manifests: [], problem: problemIn(file, cause) });
    if (cached?.stamp !== stamp) return unusable('is still being written');
    // `render > file` empties the file first, and leaves it so if it fails.
    if (cached.content.blank && this.#inUse.some(({ path }) => path === file)) {
      return unusable('is empty, so it counts as half-written; delete it to remove its objects');
    }
    return cached.content;
  }
}
