import type { Routes } from '../adapters/http/index.ts';
import { ASSETS, inspectorRoutes, LiveSource } from '../inspector/index.ts';
import type { DemoControls } from '../inspector/index.ts';
import type { Core } from '../machines/core.ts';
import type { Clock } from './clock.ts';
import type { LiveJournal } from './journal/index.ts';

export interface InspectorOptions {
  /** Asked of every request to the inspector's port. */
  readonly token?: string;
  readonly demo?: DemoControls;
  /** The folder of the built page, where that is not the usual one. */
  readonly assets?: string;
}

const SHADOW = 'This is a shadow: it pushes nothing. You see what the gateways would serve, not what they do.';

/** The page and its API, over a core that has taken no input yet. */
export function liveInspector(
  { core, journal, clock, shadow }: { core: Core; journal: LiveJournal; clock: Clock; shadow?: boolean },
  { demo, assets = ASSETS }: InspectorOptions = {},
): Routes {
  return (app) => {
    const { recorder, history } = journal;
    const caveats = shadow ? [SHADOW] : undefined;
    const source = new LiveSource({ core, recorder, history, assets, caveats, now: () => clock.now() });
    inspectorRoutes(app, { source, demo, assets });
  };
}
