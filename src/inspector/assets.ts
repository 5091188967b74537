import { join } from 'node:path';

/** Where the build puts the page and the worker: beside the bundle, or in `dist` for code that runs from its source. */
export const ASSETS = import.meta.filename.endsWith('.ts')
  ? join(import.meta.dirname, '../../dist/inspector')
  : join(import.meta.dirname, 'inspector');
