// npm runs this to build the package when it is packed, or installed from a git URL.
import { existsSync } from 'node:fs';

// npm hands --global on to the install that should bring the build tools, and so leaves them out.
if (process.env.npm_config_global === 'true' && !existsSync('node_modules/esbuild')) {
  console.error('npm cannot build Lockstep during a global install. Run "npm pack URL", and install that tarball.');
  process.exit(1);
}
await import('./build.mjs');
