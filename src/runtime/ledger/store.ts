import { dequal } from 'dequal';
import type { SavedPause } from '../../model/brake.ts';
import type { Outcome } from '../../model/failure.ts';
import { pageName } from '../../model/history.ts';
import type { HistoryItem, Version } from '../../model/history.ts';
import type { ObjectKey } from '../../model/keys.ts';
import type { Resource } from '../../model/kinds.ts';
import type { LedgerRecord, SavedLedger } from '../../model/ledger.ts';
import type { ObjectSnapshot } from '../../model/overlay.ts';
import type { ObjectAddress, RawObject } from '../../model/ports/cluster.ts';
import type { Json } from '../../model/sealed.ts';
import { OWN_LABELS } from '../../model/settings.ts';
import type { Place } from '../../model/settings.ts';
import { dataOf, resealDeep, unsealDeep } from '../../streams/index.ts';
import { readByName } from '../requests/read-by-name.ts';
import type { ShellDeps } from '../deps.ts';
import { fitRecord } from './fit-record.ts';
import {
  HISTORY_KEY,
  PAUSE_KEY,
  readHistory,
  readPause,
  readRecord,
  readRetained,
  RECORD_KEY,
  RETAINED_KEY,
} from './format.ts';
import { writeHistory, writeRecord, writeRetained } from './format.ts';
import type { Packed, Reading } from './format.ts';
import { withKeysUsedBy, withUsedKeysOnly } from './used-keys.ts';

type Saved = Outcome<{ readonly unsaved: readonly ObjectKey[] }>;

/** How a list of objects is stored in a Secret. */
interface Packing {
  readonly key: string;
  readonly read: (raw: RawObject) => Reading<unknown>;
  readonly write: (items: readonly Json[]) => Packed;
}

const keysOf = (items: readonly { key?: ObjectKey }[]): ObjectKey[] => items.flatMap(({ key }) => key ?? []);

/** Keeps in the cluster what must outlive a leader: each fleet's record and retained versions, and the history. */
export class LedgerStore {
  readonly #deps: ShellDeps;
  readonly #loggedProblems = new Map<string, string>();

  constructor(deps: ShellDeps) {
    this.#deps = deps;
  }

  /** The part of the ledger that this object holds, if it is there and can be read. */
  read(resource: Resource, raw: RawObject | undefined): SavedLedger {
    if (!raw) return {};
    if (resource === 'ConfigMap') {
      const reading = this.#checked(raw, readRecord);
      return reading.state === 'read' ? { record: reading.value } : {};
    }
    const reading = this.#checked(raw, readRetained);
    if (reading.state !== 'read') return {};
    return { retained: resealDeep(reading.value.retained, this.#deps.vault) as ObjectSnapshot[] };
  }

  /** Nothing unless the Secret is in the format that had no history. */
  readPause(raw: RawObject): SavedPause | undefined {
    const reading = PAUSE_KEY in dataOf(raw) ? this.#checked(raw, readPause) : undefined;
    return reading?.state === 'read' ? (resealDeep(reading.value, this.#deps.vault) as SavedPause) : undefined;
  }

  /** Its items, unsealed. */
  readPage(raw: RawObject): readonly Json[] {
    const reading = PAUSE_KEY in dataOf(raw) ? undefined : this.#checked(raw, readHistory);
    return reading?.state === 'read' ? reading.value.items : [];
  }

  /** A forbidden Secret still fails the save, so that it is reported, but only once the record is written. */
  async save(place: Place, { record, retained }: Required<SavedLedger>, signal: AbortSignal): Promise<Saved> {
    const packing = { key: RETAINED_KEY, read: readRetained, write: writeRetained };
    const secret = await this.#saveSecret(place, packing, retained.map(withUsedKeysOnly), signal);
    if (!secret.ok && secret.reason !== 'forbidden') return secret;
    const fitted = fitRecord(record);
    const configMap = await this.#saveRecord(place, fitted.record, signal);
    if (!configMap.ok) return configMap;
    return secret.ok ? { ok: true, unsaved: [...new Set([...secret.unsaved, ...fitted.unsaved])] } : secret;
  }

  saveHistory(place: Place, page: number, all: readonly HistoryItem[], signal: AbortSignal): Promise<Saved> {
    const plugins = all.filter((item): item is Version => 'key' in item && /^Kong(Cluster)?Plugin\//.test(item.key));
    const objects = plugins.flatMap(({ object }) => object ?? []);
    const items = all
      .filter((item) => item.page === page)
      .map(({ page: _, ...item }) =>
        'key' in item && item.object?.kind === 'Secret'
          ? { ...item, object: withKeysUsedBy(objects, item.object) }
          : item,
      );
    const read = (raw: RawObject): Reading<unknown> => (PAUSE_KEY in dataOf(raw) ? readPause(raw) : readHistory(raw));
    return this.#saveSecret(
      { ...place, name: pageName(place, page) },
      { key: HISTORY_KEY, read, write: writeHistory },
      items,
      signal,
    );
  }

  async #saveSecret(place: Place, packing: Packing, items: readonly object[], signal: AbortSignal): Promise<Saved> {
    const { cluster, vault } = this.#deps;
    const address = { resource: 'Secret', ...place } as const;
    const unsealed = items.map((item) => unsealDeep(item, vault));
    const found = await readByName(cluster, address, signal);
    if (items.length === 0 && (found.ok ? !found.object : found.reason === 'forbidden'))
      return { ok: true, unsaved: [] };
    if (!found.ok) return found;

    const stored = found.object && this.#checked(found.object, packing.read);
    if (stored?.state === 'newer') return { ok: true, unsaved: keysOf(items) };
    const { data, kept, document } = packing.write(unsealed);
    const saved = new Set<unknown>(kept);
    const unsaved = keysOf(items.filter((_, position) => !saved.has(unsealed[position])));
    if (stored?.state === 'read' && dequal(stored.value, document)) return { ok: true, unsaved };
    const written = await this.#write(address, found.object, { [packing.key]: data }, signal);
    return written.ok ? { ok: true, unsaved } : written;
  }

  async #saveRecord(place: Place, record: LedgerRecord, signal: AbortSignal): Promise<Outcome> {
    const address = { resource: 'ConfigMap', ...place } as const;
    const text = writeRecord(record);
    const found = await readByName(this.#deps.cluster, address, signal);
    if (!found.ok) return found;
    const stored = found.object && this.#checked(found.object, readRecord);
    const unchanged = stored?.state === 'read' && writeRecord(stored.value) === text;
    if (unchanged || stored?.state === 'newer') return { ok: true };
    return this.#write(address, found.object, { [RECORD_KEY]: text }, signal);
  }

  #write(address: ObjectAddress, before: RawObject | undefined, data: object, signal: AbortSignal): Promise<Outcome> {
    const { cluster } = this.#deps;
    const { resource: kind, ...place } = address;
    if (before) return cluster.update(kind, { ...before, data }, signal);
    const metadata = { ...place, labels: OWN_LABELS };
    return cluster.create(kind, { apiVersion: 'v1', kind, metadata, data }, signal);
  }

  /** Logs a problem once, however often the object is read. */
  #checked<T>(raw: RawObject, read: (raw: RawObject) => Reading<T>): Reading<T> {
    const reading = read(raw);
    const subject = `${raw.kind} ${raw.metadata.namespace}/${raw.metadata.name}`;
    if (reading.state === 'read') this.#loggedProblems.delete(subject);
    else if (reading.problem !== this.#loggedProblems.get(subject)) {
      const consequence =
        reading.state === 'newer'
          ? 'It is left as it is, and nothing is saved there until it is deleted'
          : 'The next save replaces it';
      this.#deps.log.warn({ logger: 'ledger' }, `Ignoring the ledger's ${subject}: ${reading.problem}. ${consequence}`);
      this.#loggedProblems.set(subject, reading.problem);
    }
    return reading;
  }
}
