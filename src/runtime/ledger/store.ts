import { dequal } from 'dequal';
import type { Outcome } from '../../model/failure.ts';
import type { ObjectKey } from '../../model/keys.ts';
import type { Resource } from '../../model/kinds.ts';
import type { LedgerRecord, SavedLedger } from '../../model/ledger.ts';
import type { Edition } from '../../model/overlay.ts';
import type { RawObject } from '../../model/ports/cluster.ts';
import { resealDeep, unsealDeep } from '../../streams/index.ts';
import { readByName } from '../requests/read-by-name.ts';
import type { Surroundings } from '../surroundings.ts';
import { readRecord, readRetained, RECORD_KEY, RETAINED_KEY, writeRecord, writeRetained } from './format.ts';
import type { Reading } from './format.ts';

type Saved = Outcome<{ readonly unsaved: readonly ObjectKey[] }>;

/** Keeps the ledger in the cluster: the record in a ConfigMap, and the retained editions in a Secret. */
export class LedgerStore {
  readonly #surroundings: Surroundings;
  readonly #complaints = new Map<Resource, string | undefined>();

  constructor(surroundings: Surroundings) {
    this.#surroundings = surroundings;
  }

  /** The part of the ledger that this object holds, if it is there and can be read. */
  read(resource: Resource, raw: RawObject | undefined): SavedLedger {
    if (!raw) {
      this.#complaints.delete(resource);
      return {};
    }
    if (resource === 'ConfigMap') {
      const reading = this.#checked(resource, readRecord(raw));
      return reading.state === 'read' ? { record: reading.value } : {};
    }
    const reading = this.#checked(resource, readRetained(raw));
    if (reading.state !== 'read') return {};
    return { retained: resealDeep(reading.value.retained, this.#surroundings.vault) as Edition[] };
  }

  /** A forbidden Secret still fails the save, so that it is reported, but only once the record is written. */
  async save({ record, retained }: Required<SavedLedger>, signal: AbortSignal): Promise<Saved> {
    const secret = await this.#saveRetained(retained, signal);
    if (!secret.ok && secret.reason !== 'forbidden') return secret;
    const configMap = await this.#saveRecord(record, signal);
    return configMap.ok ? secret : configMap;
  }

  async #saveRetained(editions: readonly Edition[], signal: AbortSignal): Promise<Saved> {
    const { cluster, vault } = this.#surroundings;
    const unsealed = editions.map((edition) => unsealDeep(edition, vault));
    const found = await readByName(cluster, { resource: 'Secret', ...this.#name }, signal);
    if (editions.length === 0 && (found.ok ? !found.object : found.reason === 'forbidden')) {
      return { ok: true, unsaved: [] };
    }
    if (!found.ok) return found;

    const stored = found.object && this.#checked('Secret', readRetained(found.object));
    if (stored?.state === 'newer') return { ok: true, unsaved: editions.map(({ key }) => key) };
    const { data, kept } = writeRetained(unsealed);
    const saved = new Set<unknown>(kept);
    const unsaved = editions.filter((_, position) => !saved.has(unsealed[position])).map(({ key }) => key);
    if (stored?.state === 'read' && dequal(stored.value.retained, kept)) return { ok: true, unsaved };
    const written = await this.#write('Secret', found.object, { [RETAINED_KEY]: data }, signal);
    return written.ok ? { ok: true, unsaved } : written;
  }

  async #saveRecord(record: LedgerRecord, signal: AbortSignal): Promise<Outcome> {
    const text = writeRecord(record);
    const found = await readByName(this.#surroundings.cluster, { resource: 'ConfigMap', ...this.#name }, signal);
    if (!found.ok) return found;
    const stored = found.object && this.#checked('ConfigMap', readRecord(found.object));
    const unchanged = stored?.state === 'read' && writeRecord(stored.value) === text;
    if (unchanged || stored?.state === 'newer') return { ok: true };
    return this.#write('ConfigMap', found.object, { [RECORD_KEY]: text }, signal);
  }

  #write(kind: Resource, before: RawObject | undefined, data: object, signal: AbortSignal): Promise<Outcome> {
    const { cluster } = this.#surroundings;
    if (before) return cluster.update(kind, { ...before, data }, signal);
    const metadata = { ...this.#name, labels: { 'app.kubernetes.io/managed-by': 'lockstep' } };
    return cluster.create(kind, { apiVersion: 'v1', kind, metadata, data }, signal);
  }

  /** Logs a problem once, however often the object is read. */
  #checked<T>(resource: Resource, reading: Reading<T>): Reading<T> {
    const problem = reading.state === 'read' ? undefined : reading.problem;
    if (problem && problem !== this.#complaints.get(resource)) {
      const { namespace, name } = this.#name;
      const fate =
        reading.state === 'newer'
          ? 'It is left as it is, and nothing is saved there until it is deleted'
          : 'The next save replaces it';
      this.#surroundings.log.warn(
        { logger: 'ledger' },
        `Ignoring the ledger's ${resource} ${namespace}/${name}: ${problem}. ${fate}`,
      );
    }
    this.#complaints.set(resource, problem);
    return reading;
  }

  get #name(): { readonly namespace: string; readonly name: string } {
    const { ledger } = this.#surroundings.settings;
    if (!ledger) throw new Error('no ledger is kept');
    return ledger;
  }
}
