export type { DemoControls } from './http/demo.ts';
export { checkAccess, guard, type Access } from './http/guard.ts';
export { inspectorRoutes } from './http/routes.ts';
export { Archive } from './sources/archive.ts';
export { Live } from './sources/live.ts';
export { ASSETS } from './assets.ts';
