import type { ObjectKey } from '../../model/keys.ts';
import type { LedgerRecord, Quarantined } from '../../model/ledger.ts';
import { MAX_STORED_BYTES, writeRecord } from './format.ts';

type Errors = Quarantined['objections'];

const SHORT_MESSAGE_LENGTH = 120;

const shortened = (text: string): string =>
  text.length > SHORT_MESSAGE_LENGTH ? `${text.slice(0, SHORT_MESSAGE_LENGTH)}…` : text;

/** From most detail to least. Each keeps one error, because an entry without any would not hold its object back. */
const DETAIL_LEVELS: readonly ((errors: Errors) => Errors)[] = [
  (errors) => errors,
  (errors) => errors.slice(0, 1),
  (errors) => errors.slice(0, 1).map((error) => ({ ...error, message: shortened(error.message) })),
  (errors) => errors.slice(0, 1).map(() => ({ message: 'rejected by Kong' })),
];

/** Cuts a record down until it fits in a ConfigMap: first the detail of Kong's errors, and only then whole entries. */
export function fitRecord(whole: LedgerRecord): { readonly record: LedgerRecord; readonly unsaved: ObjectKey[] } {
  let record = whole;
  for (const reduce of DETAIL_LEVELS) {
    const quarantine = whole.quarantine.map((entry) => ({ ...entry, objections: reduce(entry.objections) }));
    record = { ...whole, quarantine };
    if (Buffer.byteLength(writeRecord(record)) <= MAX_STORED_BYTES) return { record, unsaved: [] };
  }

  const unsaved = new Set<ObjectKey>();
  let room = MAX_STORED_BYTES - writeRecord({ quarantine: [], globals: [], settling: [] }).length;
  const fits = (entry: ObjectKey | { readonly key: ObjectKey }): boolean => {
    room -= Buffer.byteLength(`${JSON.stringify(entry)},`);
    if (room < 0) unsaved.add(typeof entry === 'string' ? entry : entry.key);
    return room >= 0;
  };
  // The quarantine gets what room is left, since it is the only part that the next leader can learn again from Kong.
  const globals = record.globals.filter(fits);
  const settling = record.settling.filter(fits);
  const quarantine = record.quarantine.filter(fits);
  return { record: { quarantine, globals, settling }, unsaved: [...unsaved] };
}
