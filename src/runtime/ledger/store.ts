import { dequal } from 'dequal';
import type { SavedPause } from '../../model/brake.ts';
import type { Outcome } from '../../model/failure.ts';
import type { ObjectKey } from '../../model/keys.ts';
import type { Resource } from '../../model/kinds.ts';
import type { LedgerRecord, SavedLedger } from '../../model/ledger.ts';
import type { ObjectSnapshot } from '../../model/overlay.ts';
import type { ObjectAddress, RawObject } from '../../model/ports/cluster.ts';
import type { Json } from '../../model/sealed.ts';
import type { Place } from '../../model/settings.ts';
import { resealDeep, unsealDeep } from '../../streams/index.ts';
import { readByName } from '../requests/read-by-name.ts';
import type { ShellDeps } from '../deps.ts';
import { fitRecord } from './fit-record.ts';
import { PAUSE_KEY, readPause, readRecord, readRetained, RECORD_KEY, RETAINED_KEY } from './format.ts';
import { writePause, writeRecord, writeRetained } from './format.ts';
import type { Packed, Reading } from './format.ts';
import { withUsedKeysOnly } from './used-keys.ts';

type Saved = Outcome<{ readonly unsaved: readonly ObjectKey[] }>;

/** How a list of objects is stored in a Secret. */
interface Packing {
  readonly key: string;
  readonly read: (raw: RawObject) => Reading<unknown>;
  readonly write: (items: readonly Json[]) => Packed;
}

/** Keeps in the cluster what must outlive a leader: each fleet's record and retained versions, and a pause. */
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

  /** Undefined when no edit is paused. */
  readPause(raw: RawObject | undefined): SavedPause | undefined {
    const reading = raw && this.#checked(raw, readPause);
    if (reading?.state !== 'read' || reading.value.originals.length === 0) return undefined;
    return resealDeep(reading.value, this.#deps.vault) as SavedPause;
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

  savePause(place: Place, pause: SavedPause | undefined, signal: AbortSignal): Promise<Saved> {
    const { reason = '', originals = [] } = pause ?? {};
    const write = (items: readonly Json[]): Packed => writePause(reason, items);
    return this.#saveSecret(place, { key: PAUSE_KEY, read: readPause, write }, originals, signal);
  }

  async #saveSecret(
    place: Place,
    packing: Packing,
    items: readonly { readonly key: ObjectKey }[],
    signal: AbortSignal,
  ): Promise<Saved> {
    const { cluster, vault } = this.#deps;
    const address = { resource: 'Secret', ...place } as const;
    const unsealed = items.map((item) => unsealDeep(item, vault));
    const found = await readByName(cluster, address, signal);
    if (items.length === 0 && (found.ok ? !found.object : found.reason === 'forbidden'))
      return { ok: true, unsaved: [] };
    if (!found.ok) return found;

    const stored = found.object && this.#checked(found.object, packing.read);
    if (stored?.state === 'newer') return { ok: true, unsaved: items.map(({ key }) => key) };
    const { data, kept, document } = packing.write(unsealed);
    const saved = new Set<unknown>(kept);
    const unsaved = items.filter((_, position) => !saved.has(unsealed[position])).map(({ key }) => key);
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
    const metadata = { ...place, labels: { 'app.kubernetes.io/managed-by': 'lockstep' } };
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
