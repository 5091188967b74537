import { watch, type FSWatcher } from 'node:fs';

/** Calls back when a folder may have changed: at once on a notification, and on a poll in case one is missed. */
export class FolderWatcher {
  readonly #onChange: () => void;
  readonly #watchers = new Map<string, FSWatcher>();
  readonly #poll: NodeJS.Timeout;
  #closed = false;

  constructor(pollMs: number, onChange: () => void) {
    this.#onChange = onChange;
    this.#poll = setInterval(onChange, pollMs);
  }

  /** Watches folders and not files, which a rename replaces. A new stamp means another folder at the same path. */
  follow(folders: ReadonlyMap<string, string>): void {
    const wanted = new Map(this.#closed ? [] : [...folders].map(([path, stamp]) => [`${stamp}:${path}`, path]));
    for (const [id, watcher] of this.#watchers) {
      if (wanted.has(id)) continue;
      watcher.close();
      this.#watchers.delete(id);
    }
    for (const [id, path] of wanted) {
      if (this.#watchers.has(id)) continue;
      try {
        this.#watchers.set(id, watch(path, this.#onChange).on('error', this.#onChange));
      } catch {
        // The folder has just gone, or the system is out of watches. The poll covers both.
      }
    }
  }

  close(): void {
    this.#closed = true;
    clearInterval(this.#poll);
    this.follow(new Map());
  }
}
