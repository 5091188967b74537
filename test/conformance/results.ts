// The suite's own report calls a parallel test passed before it has run, so results are counted from Go's events.

export interface Result {
  name: string;
  features: string[];
  /** Such as `GATEWAY-HTTP core`. */
  groups: string[];
  outcome: 'pass' | 'fail' | 'skip' | 'not run';
}

/** `events` is the output of `go test -json`. A test that began and has no verdict failed. */
export function readResults(events: string): Result[] {
  const catalog: Omit<Result, 'outcome'>[] = [];
  const outcomes = new Map<string, Result['outcome']>();
  for (const line of events.split('\n').filter(Boolean)) {
    const { Action: action, Test: test = '', Output: output = '' } = JSON.parse(line);
    const entry = test === 'TestCatalog' && /\{.*\}/.exec(output)?.[0];
    if (entry) catalog.push(JSON.parse(entry));
    const name = /^TestConformance\/([^/]+)$/.exec(test)?.[1];
    if (name && action === 'run') outcomes.set(name, 'fail');
    if (name && ['pass', 'fail', 'skip'].includes(action)) outcomes.set(name, action);
  }
  return catalog.map((entry) => ({ ...entry, outcome: outcomes.get(entry.name) ?? 'not run' }));
}

/** One line for each profile's core and extended tests, and then the tests that did not pass. */
export function describeResults(results: readonly Result[]): string {
  const groups = [...new Set(results.flatMap((result) => result.groups))].sort();
  const counts = groups.map((group) => {
    const members = results.filter((result) => result.groups.includes(group));
    return `${group.padEnd(22)} ${members.filter(({ outcome }) => outcome === 'pass').length} of ${members.length}`;
  });
  const named = (wanted: Result['outcome']): string =>
    results
      .filter(({ outcome, features }) => outcome === wanted && features.includes('Gateway'))
      .map(({ name }) => name)
      .join(', ') || 'none';
  return [...counts, `Failed: ${named('fail')}`, `Skipped, as not supported: ${named('skip')}`].join('\n');
}
