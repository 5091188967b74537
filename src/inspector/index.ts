export type { DemoControls } from './http/demo.ts';
export { checkAccess, guard, type Access } from './http/guard.ts';
export { inspectorRoutes } from './http/routes.ts';
export { ReplaySource } from './sources/replay.ts';
export { LiveSource } from './sources/live.ts';
export { ASSETS } from './assets.ts';
export { traceOf } from './answers/trace.ts';
