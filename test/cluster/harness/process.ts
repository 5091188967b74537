import { spawn, type ChildProcess } from 'node:child_process';
import { closeSync, openSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { fileCleanups } from './cleanup.ts';
import { newFolder } from './network.ts';
import { Hopeless, waitFor } from './wait.ts';

export interface Exit {
  code: number | null;
  signal: string | null;
}

export interface Command {
  path: string;
  args: string[];
  env?: Record<string, string | undefined>;
  /** Its log is left out of what a failing test prints. */
  chatty?: boolean;
}

const started: Process[] = [];

/** A program in a process group of its own. It inherits only PATH, writes to files, and ends with the test file. */
export class Process {
  readonly name: string;
  readonly exited: Promise<Exit>;
  exit: Exit | undefined;
  readonly #child: ChildProcess;
  readonly #folder = newFolder();

  constructor(name: string, { path, args, env, chatty }: Command) {
    this.name = name;
    const files = ['stdout', 'stderr'].map((stream) => openSync(join(this.#folder, stream), 'a'));
    this.#child = spawn(path, args, {
      cwd: this.#folder,
      detached: true,
      stdio: ['ignore', ...files],
      env: { PATH: process.env['PATH'], HOME: this.#folder, TMPDIR: this.#folder, ...env },
    });
    for (const file of files) closeSync(file);
    this.exited = new Promise((resolve, reject) => {
      this.#child.on('error', reject);
      this.#child.on('exit', (code, signal) => {
        // As in a container, children do not outlive the main process.
        this.signal('SIGKILL');
        resolve((this.exit = { code, signal }));
      });
    });
    if (!chatty) started.push(this);
    fileCleanups.add(() => this.kill());
  }

  get pid(): number | undefined {
    return this.#child.pid;
  }

  /** Signals the whole group. Does nothing once the process has ended. */
  signal(signal: NodeJS.Signals): void {
    if (this.pid !== undefined && !this.exit) signalIfAlive(-this.pid, signal);
  }

  kill(): Promise<Exit> {
    this.signal('SIGKILL');
    return this.exited;
  }

  stdout(): string {
    return readFileSync(join(this.#folder, 'stdout'), 'utf8');
  }

  stderr(): string {
    return readFileSync(join(this.#folder, 'stderr'), 'utf8');
  }

  /** Resident memory of the main process in bytes, now and at its peak. */
  memory(): { rss: number; peakRss: number } {
    const status = readFileSync(`/proc/${this.pid}/status`, 'utf8');
    const bytes = (field: string): number => Number(new RegExp(`${field}:\\s+(\\d+)`).exec(status)?.[1]) * 1024;
    return { rss: bytes('VmRSS'), peakRss: bytes('VmHWM') };
  }

  /** `waitFor`, but it gives up with the log as soon as the process ends. */
  waitUntil<T>(what: string, check: () => T | Promise<T>): Promise<Exclude<T, false | null | undefined>> {
    return waitFor(`${this.name} ${what}`, () => {
      if (this.exit) throw new Hopeless(`${this.name} ended early\n${this.tail()}`);
      return check();
    });
  }

  wroteSince(time: number): boolean {
    return ['stdout', 'stderr'].some((stream) => statSync(join(this.#folder, stream)).mtimeMs >= time);
  }

  tail(count = 20): string {
    const state = this.exit ? `ended with ${this.exit.signal ?? this.exit.code}` : 'running';
    const lines = [this.stdout(), this.stderr()].flatMap((text) => text.split('\n').filter(Boolean).slice(-count));
    return [`--- ${this.name} (${state})`, ...lines.map((line) => line.slice(0, 400))].join('\n');
  }
}

export function signalIfAlive(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ESRCH') throw error;
  }
}

/** The end of the log of every process that has written since `time`. */
export function logTails(time: number): string {
  return started
    .filter((each) => each.wroteSince(time))
    .map((each) => each.tail())
    .join('\n');
}
