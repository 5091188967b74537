export { DocumentCache } from './document-cache.ts';
export { createFolderCluster, type FolderOptions } from './folder-cluster.ts';
export { withRevision } from './git.ts';
export { lineOf, NAME_RULES, UNDATED, withNamespaces, type Manifest, type PassedOver } from './manifest.ts';
export { problemFrom, UnusableFileError, type Problem } from './problem.ts';
export { readManifests, readText, type Input, type ManifestSet } from './read-manifests.ts';
export { yamlDocuments } from './yaml-documents.ts';
