export { askDaemon } from './client.ts';
export { journalFiles, type StoredFile } from './files.ts';
export { fileNameOf, journalFolder, type JournalFolder, type OpenFile } from './folder.ts';
export { journalRoutes, type JournalSource } from './routes.ts';
