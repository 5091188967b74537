export { diagnosticsRoutes, type DiagnosticsSource } from './diagnostics.ts';
export { listen, type BindAddress, type Listening, type Routes } from './listen.ts';
export { metricsRoutes } from './metrics.ts';
export { probeRoutes } from './probes.ts';
