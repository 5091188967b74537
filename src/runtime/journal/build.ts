import manifest from '../../../package.json' with { type: 'json' };
import type { BuildStamp } from '../../journal/index.ts';

/** The bundler puts a digest of the source in its place. */
declare const LOCKSTEP_BUILD_ID: string | undefined;

export const BUILD: BuildStamp = {
  version: manifest.version,
  id: typeof LOCKSTEP_BUILD_ID === 'string' ? LOCKSTEP_BUILD_ID : 'unbundled',
};
