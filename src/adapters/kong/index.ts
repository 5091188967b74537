import { KongAdmin, type KongAdminOptions } from './admin.ts';

export type { KongAdmin, KongAdminOptions } from './admin.ts';
export type { AdminTls } from './http-client.ts';
export { REVISION_HEADER, WORKER_HEADER } from './marker.ts';
export { renderDocument } from './render.ts';

/** Throws for a header, certificate or key that cannot be used. */
export function createKongAdmin(options: KongAdminOptions): KongAdmin {
  return new KongAdmin(options);
}
