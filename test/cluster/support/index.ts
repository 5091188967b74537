// What tests of Lockstep need on top of the harness.
export { times } from '../../support/manifests.ts';
export * from './answers.ts';
export * from './command.ts';
export * from './conditions.ts';
export * from './figures.ts';
export * from './installed.ts';
export * from './objects.ts';
export * from './per-test.ts';
export * from './probing.ts';
export * from './stack.ts';
export * from './telemetry.ts';
