export { inChunks } from './format/chunks.ts';
export { JournalError } from './format/decoder.ts';
export { FileEncoder, type Closing } from './format/encoder.ts';
export { isIdentical, splitIntoRanges, type StepRange } from './ranges.ts';
export { readJournal, readRuns } from './read.ts';
export { Recorder, type Limits, type RecorderOptions, type Segment } from './recorder.ts';
export type { BuildStamp, Gap, Recording, Step } from './recording.ts';
export { OutOfReach, Replayer, type Point, type Verification } from './replayer.ts';
