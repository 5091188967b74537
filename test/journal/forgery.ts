import { withChecksum } from '../../src/journal/format/lines.ts';

export const recordsOf = (journal: string): any[] =>
  journal
    .trimEnd()
    .split('\n')
    .map((line) => ({ ...JSON.parse(line), crc: undefined }));

/** A journal of these records, with good checksums. */
export const sealed = (records: readonly object[]): string =>
  records.map((record) => withChecksum(JSON.stringify(record))).join('');
