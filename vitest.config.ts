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
          testTimeout: 60_000,
          hookTimeout: 60_000,
        },
      },
      {
        test: {
          name: 'browser',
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
