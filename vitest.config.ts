import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    ...(process.env['LOCKSTEP_STRICT_SKIPS'] && { reporters: ['default', './.ci/strict-skips.ts'] }),
    projects: [
      {
        test: {
          name: 'unit',
          include: ['test/**/*.test.ts'],
          exclude: ['test/cluster/**', 'test/browser/**'],
          // Loading the modules anew for each file would take longer than most of the tests, and many tests wait.
          isolate: false,
          maxWorkers: Math.min(8, availableParallelism() + 1),
          testTimeout: 60_000,
          hookTimeout: 60_000,
        },
      },
      {
        test: {
          name: 'browser',
          sequence: { groupOrder: 2 },
          include: ['test/browser/*.test.ts'],
          testTimeout: 120_000,
          hookTimeout: 120_000,
          expect: { poll: { timeout: 30_000 } },
        },
      },
      'test/cluster/vitest.config.ts',
    ],
  },
});
