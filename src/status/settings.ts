import type { Settings } from '../model/settings.ts';

/** Without `namespaces`, only a route's own namespace is known to be watched. */
export type ReporterSettings = Pick<
  Settings,
  | 'controllerName'
  | 'ingressClass'
  | 'onlyGateway'
  | 'dedicated'
  | 'publishService'
  | 'updateStatus'
  | 'emitEvents'
  | 'pod'
> &
  Partial<Pick<Settings, 'namespaces'>>;
