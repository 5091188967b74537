import { defineProject } from 'vitest/config';

export default defineProject({
  test: {
    name: 'cluster',
    include: ['**/*.test.ts'],
    setupFiles: ['harness/setup.ts'],
    // Each file has a cluster of its own and spends much of its time waiting.
    maxWorkers: Number(process.env['LOCKSTEP_CLUSTER_WORKERS'] ?? 3),
    sequence: { groupOrder: 1 },
    testTimeout: 300_000,
    hookTimeout: 300_000,
    expect: { poll: { timeout: 60_000, interval: 50 } },
  },
});
