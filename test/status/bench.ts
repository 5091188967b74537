import type { Failure } from '../../src/model/failure.ts';
import type { ObjectKey } from '../../src/model/keys.ts';
import type { Note } from '../../src/model/notes.ts';
import type { RequestOf } from '../../src/model/requests.ts';
import type { Finding, NodeProgress } from '../../src/model/verdict.ts';
import { Reporter } from '../../src/status/index.ts';
import type { ReporterRequest, ReporterSettings } from '../../src/status/index.ts';
import { ApiServer } from './api-server.ts';
import { node, ROUTE, SETTINGS } from './fixtures.ts';

export const START = Date.UTC(2030, 0, 1);

/** A leading Reporter on a prompt API server, with a clock that the test moves. */
export class Bench {
  readonly api: ApiServer;
  readonly reporter: Reporter;
  readonly writes: (RequestOf<'write-status'> & { at: number })[] = [];
  readonly events: RequestOf<'record-event'>[] = [];
  readonly notes: Note[] = [];
  now = START;
  revision = 0;
  refuse: (request: ReporterRequest) => Failure | undefined = () => undefined;
  #seen: number;

  constructor(settings: Partial<ReporterSettings> = {}, api = new ApiServer()) {
    this.api = api;
    this.reporter = new Reporter({ ...SETTINGS, ...settings }, (key) => api.object(key));
    for (const change of api.list()) this.reporter.observe(change, this.now);
    this.#seen = api.log.length;
  }

  watch(): void {
    for (const change of this.api.log.slice(this.#seen)) this.reporter.observe(change, this.now);
    this.#seen = this.api.log.length;
  }

  /** Reports a new revision, first creating the objects that are judged and do not exist. */
  report(...findings: Finding[]): Note[] {
    for (const { key, verdict, hold } of findings) if ((verdict ?? hold) && !this.api.object(key)) this.api.apply(key);
    this.watch();
    return this.reporter.report(findings, ++this.revision, this.now);
  }

  fleet(...nodes: NodeProgress[]): void {
    this.reporter.progress(nodes, this.now);
  }

  /** Reports, has the fleet confirm it, and lets the writes happen. */
  serve(...findings: Finding[]): void {
    this.report(...findings);
    this.fleet(node('kong-a', this.revision));
    this.run();
  }

  perform(request: ReporterRequest): void {
    if (request.type === 'write-status') this.writes.push({ ...request, at: this.now });
    else this.events.push(request);
    const result = this.refuse(request) ?? (request.type === 'write-status' ? this.api.write(request) : { ok: true });
    this.notes.push(...this.reporter.settle(request, result, this.now));
  }

  /** Calls `take` only when `dueAt` says so. */
  run(ms = 60_000): void {
    const end = this.now + ms;
    for (let turn = 0; turn < 10_000; turn++) {
      this.watch();
      const due = this.reporter.dueAt ?? Infinity;
      this.now = Math.min(end, Math.max(this.now, due));
      if (due > end) return;
      for (const request of this.reporter.take(this.now)) this.perform(request);
    }
    throw new Error('The reporter never came to rest');
  }

  /** An object's own conditions, or those of a route's first parent. */
  conditions(key: ObjectKey = ROUTE): Record<string, any>[] {
    const status = this.api.status(key);
    return (status['parents']?.[0] ?? status).conditions ?? [];
  }

  programmed(key: ObjectKey = ROUTE): Record<string, any> | undefined {
    return this.conditions(key).find(({ type }) => type === 'Programmed');
  }
}
