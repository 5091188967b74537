import type { Core } from '../machines/core.ts';

/** What the shell needs of the core. */
export type CorePort = Pick<
  Core,
  'step' | 'view' | 'fleets' | 'plan' | 'savedLedger' | 'brake' | 'handles' | 'diagnostics' | 'object' | 'stopped'
>;
