import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    name: 'cluster',
    include: [process.env['LOCKSTEP_SOAK'] ? 'bench/cluster/soak.ts' : 'bench/cluster/*.bench.ts'],
    setupFiles: ['test/cluster/harness/setup.ts'],
    reporters: ['verbose'],
    maxWorkers: 1,
    testTimeout: 4 * 3600_000,
    hookTimeout: 600_000,
  },
});
