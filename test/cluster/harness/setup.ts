// Loaded before every cluster test file.
import { afterAll, aroundEach, type RunnerTestSuite } from 'vitest';
import { fileCleanups } from './cleanup.ts';
import { verifyJournals } from './journals.ts';
import { runFolder } from './network.ts';
import { logTails } from './process.ts';

runFolder();

aroundEach(async (runTest, { task }) => {
  const start = Date.now();
  await runTest();
  if (task.result?.state === 'fail') console.error(logTails(start));
});

// A suite has errors of its own when one of its hooks failed.
const hookFailed = (suite: RunnerTestSuite): boolean =>
  Boolean(suite.result?.errors?.length) || suite.tasks.some((task) => task.type === 'suite' && hookFailed(task));

// oxlint-disable-next-line no-empty-pattern -- vitest requires a destructuring pattern here
afterAll(async ({}, file) => {
  if (hookFailed(file as RunnerTestSuite)) console.error(logTails(0));
  await fileCleanups.run();
  await verifyJournals();
});
