import type { Demo } from './demo.ts';

export interface Action {
  readonly label: string;
  run(): unknown;
}

/** The inspector's buttons, by the id under which each is posted. */
export function actionsOn(demo: Demo): Record<string, Action> {
  return {
    roll: { label: 'Roll the gateways', run: () => demo.roll() },
    kill: { label: 'Kill a gateway', run: () => demo.killOne() },
    break: { label: 'Break a plugin', run: () => demo.breakPlugin() },
    fix: { label: 'Fix the plugin', run: () => demo.fixPlugin() },
  };
}
