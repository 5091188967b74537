export { Reporter } from './reporter.ts';
export type { ReporterRequest, ReporterSnapshot } from './reporter.ts';
export type { ReporterSettings } from './settings.ts';
