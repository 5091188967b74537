export { createFolderCluster, type FolderOptions } from './folder-cluster.ts';
export { lineOf, NAME_RULES, withNamespaces, type Manifest, type PassedOver } from './manifest.ts';
export type { Problem } from './problem.ts';
export { readManifests, type Input, type ManifestSet } from './read-manifests.ts';
