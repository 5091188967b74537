import type { Reporter, TestModule } from 'vitest/node';

const ALLOWED = ['needs real Kong', 'needs KIC'];

/** Fails the run when a test is skipped for any reason but a program that CI cannot install. */
export default class StrictSkips implements Reporter {
  onTestRunEnd(modules: readonly TestModule[]): void {
    const counts = { passed: 0, failed: 0, skipped: 0, pending: 0 };
    for (const test of modules.flatMap((module) => [...module.children.allTests()])) {
      const result = test.result();
      counts[result.state] += 1;
      if (result.state !== 'skipped' || ALLOWED.some((reason) => result.note?.startsWith(reason))) continue;
      const reason = result.note ?? 'no reason given';
      console.error(`May not be skipped: ${test.module.relativeModuleId} > ${test.fullName} (${reason})`);
      process.exitCode = 1;
    }
    console.log(`${counts.passed} passed, ${counts.failed} failed, ${counts.skipped} skipped`);
  }
}
