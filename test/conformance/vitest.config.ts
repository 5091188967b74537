import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    name: 'cluster',
    include: ['test/conformance/suite.ts'],
    setupFiles: ['test/cluster/harness/setup.ts'],
    disableConsoleIntercept: true,
    testTimeout: 2 * 3_600_000,
    hookTimeout: 300_000,
  },
});
