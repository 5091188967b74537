import { fileNameOf } from '../../adapters/journal/index.ts';
import type { JournalFolder, OpenFile } from '../../adapters/journal/index.ts';
import { FileEncoder, inChunks } from '../../journal/index.ts';
import type { Closing, Gap, Recorder, Segment } from '../../journal/index.ts';
import { messageOf } from '../../model/failure.ts';
import type { Cancel, Clock } from '../clock.ts';

export interface DiskWriterOptions {
  readonly recorder: Recorder;
  readonly folder: JournalFolder;
  /** For all files together. */
  readonly bytes: number;
  readonly clock: Clock;
  readonly onError: (message: string) => void;
  readonly onGap: (gap: Gap) => void;
}

interface CurrentFile {
  readonly name: string;
  readonly file: OpenFile;
  readonly encoder: FileEncoder;
  bytes: number;
  /** How long it may grow before old files have to make way. */
  room: number;
  /** It has a step that no earlier file does. */
  useful: boolean;
}

const LEAST_FILES = 4;
const ROOM_SHARE = 1 / 16;
const BATCH_DELAY_MS = 250;
const RETRY_MS = 5_000;
const CLOSE_TIMEOUT_MS = 2_000;

/**
 * Copies the recorder's steps to files, at the disk's own pace. It has no queue: the recorder is its buffer, so a disk
 * that recovers in time loses nothing, and one that does not costs a gap and no memory.
 */
export class DiskWriter {
  readonly #options: DiskWriterOptions;
  #current: CurrentFile | undefined;
  #files = 0;
  #written = 0;
  #lastError: string | undefined;
  /** The recorder dropped unwritten steps during the last write. */
  #outpaced = false;
  #cancelTimer: Cancel | undefined;
  #writing: Promise<void> | undefined;
  #closed = false;

  constructor(options: DiskWriterOptions) {
    this.#options = options;
  }

  /** How many steps are not on disk yet. */
  get lag(): number {
    return this.#options.recorder.seq - this.#written;
  }

  /** Schedules a write of the new steps. */
  wake(): void {
    if (this.#closed || this.lag === 0 || this.#cancelTimer || this.#writing) return;
    const { clock } = this.#options;
    this.#cancelTimer = clock.at(clock.now() + (this.#lastError ? RETRY_MS : BATCH_DELAY_MS), () => void this.flush());
  }

  /** Resolves when the disk has taken the steps so far, or has failed. */
  flush(): Promise<void> {
    this.#cancelTimer?.();
    this.#cancelTimer = undefined;
    const writing = (this.#writing ?? Promise.resolve()).then(() => this.#guard(() => this.#catchUp()));
    this.#writing = writing;
    return writing.then(() => {
      if (this.#writing === writing) this.#writing = undefined;
      this.wake();
    });
  }

  /** Does not wait long for a disk that hangs. */
  close(why: Closing): Promise<void> {
    const { clock } = this.#options;
    this.#closed = true;
    return new Promise((resolve) => {
      const cancel = clock.at(clock.now() + CLOSE_TIMEOUT_MS, resolve);
      const closing = this.flush().then(() => this.#guard(() => this.#finishFile(why)));
      void closing.then(cancel).then(resolve);
    });
  }

  async #catchUp(): Promise<void> {
    const { recorder } = this.#options;
    for (const last = recorder.seq; this.#written < last;) {
      const segment = recorder.segments.find(({ after, steps }) => after + steps.length > this.#written);
      if (!segment) return;
      await this.#write(segment);
      this.#lastError = undefined;
      this.#outpaced = (recorder.segments[0]?.after ?? 0) > this.#written;
    }
  }

  async #write({ after, checkpoint, steps }: Segment): Promise<void> {
    const { recorder, bytes, onGap } = this.#options;
    const fileBytes = bytes / LEAST_FILES;
    const atStart = after >= this.#written;
    // Only a file that begins with a checkpoint replays by itself, so one is worth waiting for, up to a point.
    if (atStart && (this.#current?.bytes ?? 0) >= fileBytes * (checkpoint ? 1 : 2)) await this.#finishFile('rotated');

    const isNew = !this.#current;
    const current = (this.#current ??= await this.#startFile());
    const { encoder } = current;
    const gap = after > this.#written ? { from: this.#written + 1, to: after, why: this.#whyLost() } : undefined;
    const due = steps.slice(isNew || atStart ? 0 : this.#written - after);
    function* lines(): Iterable<string> {
      if (isNew) yield encoder.header(recorder.header);
      if (gap) yield encoder.gap(gap);
      if (checkpoint && (isNew || atStart)) yield* encoder.checkpoint(checkpoint);
      for (const step of due) yield* encoder.step(step);
    }
    for await (const chunk of inChunks(lines())) await this.#append(current, chunk);
    current.useful = true;
    this.#written = due.at(-1)?.seq ?? after;
    if (gap) onGap(gap);
  }

  #whyLost(): string {
    if (this.#lastError) return `the disk failed (${this.#lastError})`;
    return this.#outpaced ? 'the disk was too slow' : 'they did not fit in --journal-memory-mib';
  }

  /** A file outgrows its share while it waits for a checkpoint, so room is made as it grows. */
  async #append(current: CurrentFile, chunk: Uint8Array): Promise<void> {
    const { folder, bytes } = this.#options;
    if (current.bytes + chunk.length > current.room) {
      const more = Math.max(bytes * ROOM_SHARE, chunk.length);
      await folder.prune(bytes - more);
      current.room = current.bytes + more;
    }
    await current.file.append(chunk);
    current.bytes += chunk.length;
  }

  async #startFile(): Promise<CurrentFile> {
    const { recorder, folder } = this.#options;
    const name = fileNameOf(recorder.header, ++this.#files);
    return { name, file: await folder.create(name), encoder: new FileEncoder(), bytes: 0, room: 0, useful: false };
  }

  async #finishFile(why: Closing): Promise<void> {
    const current = this.#current;
    if (!current) return;
    await this.#append(current, Buffer.from(current.encoder.end(why)));
    await current.file.close();
    this.#current = undefined;
  }

  /** A failed write may leave half a line, so that file is never written to again. */
  async #guard(work: () => Promise<void>): Promise<void> {
    try {
      await work();
    } catch (error) {
      const current = this.#current;
      this.#current = undefined;
      this.#lastError = (error as NodeJS.ErrnoException).code ?? messageOf(error);
      this.#options.onError(messageOf(error));
      await current?.file.close().catch(() => {});
      if (current && !current.useful) await this.#options.folder.remove(current.name).catch(() => {});
    }
  }
}
