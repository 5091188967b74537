import type { AskedRequest } from '../../model/trace.ts';
import type { Request } from '../trace/request.ts';
import { describeRequests, showRule, type Rule } from '../trace/rules.ts';
import { verbOf, type Treatment } from './treatment.ts';
import type { Change, Line } from './types.ts';

interface Group {
  /** With the example that shows the most changes. */
  line: Line;
  readonly changes: Map<string, Change>;
  readonly schemes: Set<string>;
}

/** Joins the samples that go from one rule to another with the same kind of answer. */
export class Lines {
  readonly #groups = new Map<string, Group>();
  readonly #served = new Set<string>();

  /** For every sample that some rule takes, changed or not. */
  noteServed({ url }: AskedRequest): void {
    this.#served.add(url);
  }

  add(
    example: AskedRequest,
    request: Request,
    [was, is]: readonly [Treatment, Treatment],
    changes: readonly Change[],
  ): void {
    const rules = [was.rule, is.rule].filter((rule) => rule !== undefined);
    const requests = rules.length > 0 ? describeRequests(rules as [Rule]) : request.host + request.path;
    const [before, after] = [was, is].map(({ side, rule }) => rule && showRule(side.served.translated, rule));
    const key = JSON.stringify([requests, before, after, verbOf(was), verbOf(is)]);
    const line = { requests, changes, fleet: is.side.served.fleet, before, after, example };
    const group = this.#groups.get(key) ?? { line, changes: new Map<string, Change>(), schemes: new Set() };
    this.#groups.set(key, group);
    group.schemes.add(request.protocol);
    if (changes.length > group.line.changes.length) group.line = line;
    for (const change of changes)
      if (group.line === line || !group.changes.has(change.text)) group.changes.set(change.text, change);
  }

  /** A line names its scheme only where the other one is served too, and fares otherwise. */
  all(): Line[] {
    return [...this.#groups.values()].map(({ line, changes, schemes }) => {
      const url = line.example?.url ?? '';
      const other = url.replace(/^https?/, (scheme) => (scheme === 'http' ? 'https' : 'http'));
      const over =
        schemes.size === 1 && other !== url && this.#served.has(other)
          ? ` over ${[...schemes].join().toUpperCase()}`
          : '';
      return { ...line, requests: line.requests + over, changes: [...changes.values()] };
    });
  }
}
