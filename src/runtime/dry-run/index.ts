export { dryKong, entitiesIn, type KongReads } from './dry-kong.ts';
export { causeOf, issuesFrom, issuesOf, type Issue } from './issues.ts';
export { isPlugin, Rehearsal, type Reading } from './rehearsal.ts';
export { Roster } from './roster.ts';
export { runToRest } from './run-to-rest.ts';
export { keptOutIn, type KeptOutGroup } from './kept-out.ts';
