import type { Change, StoredStatus } from '../model/changes.ts';
import { digestOf } from '../model/digest.ts';
import { keyOf, type ObjectKey } from '../model/keys.ts';
import { isKind, type Kind } from '../model/kinds.ts';
import type { ClusterObject } from '../model/objects/index.ts';
import type { RawObject } from '../model/ports/cluster.ts';
import { keyOfRaw } from './metadata.ts';
import { isRecord } from './plain-data.ts';
import { readObject } from './read-object.ts';
import type { Vault } from './vault.ts';
import type { WatchEvent } from './watch-event.ts';

const KINDS_WITH_STATUS: ReadonlySet<Kind> = new Set([
  'GatewayClass',
  'Gateway',
  'ListenerSet',
  'BackendTLSPolicy',
  'TCPRoute',
  'TLSRoute',
  'UDPRoute',
  'HTTPRoute',
  'GRPCRoute',
  'KongPlugin',
  'KongClusterPlugin',
  'KongConsumer',
  'KongUpstreamPolicy',
  'KongVault',
  'Ingress',
]);

interface Reading {
  readonly object: ClusterObject;
  readonly stored?: StoredStatus;
}

interface Known {
  /** Never with a Secret's content, which only the core keeps. */
  readonly object: ClusterObject;
  readonly storedDigest?: string;
  /** The newest version of a Secret whose content was given out. */
  readonly fetched?: string;
}

function sameObject(a: ClusterObject, b: ClusterObject): boolean {
  // `version` leaves plugin config out, and trusts a generation that not every source keeps.
  const configOf = (object: ClusterObject): string => ('config' in object ? JSON.stringify(object.config) : '');
  return a.version === b.version && configOf(a) === configOf(b);
}

/** False for resourceVersions that are not numbers, whose order is unknown. */
function isOlder(a: string, b: string | undefined): boolean {
  return b !== undefined && /^\d+$/.test(a) && /^\d+$/.test(b) && BigInt(a) < BigInt(b);
}

/** What one watch has told the core, and the list that it is reading. */
export class WatchedObjects {
  readonly #vault: Vault;
  readonly #known = new Map<ObjectKey, Known>();
  #listing: Map<ObjectKey, Reading> | undefined;

  constructor(vault: Vault) {
    this.#vault = vault;
  }

  /** Read, but not yet given out. */
  get pending(): ClusterObject[] {
    return [...(this.#listing?.values() ?? [])].map((reading) => reading.object);
  }

  take(event: WatchEvent): Change[] {
    if (event.type === 'list-finished') return this.#finishList();
    if (event.type === 'list-started') {
      this.#listing = new Map();
      return [];
    }
    if (event.type === 'page') {
      for (const raw of event.items) {
        if (isKind(raw.kind ?? '')) this.#list(this.#read(raw));
      }
      return [];
    }
    const { kind = '' } = event.object;
    if (!isKind(kind)) return [];
    if (event.type === 'fetched') return this.#takeContent(keyOfRaw(kind, event.object), event.object);
    if (event.action === 'DELETED') return this.#remove(keyOfRaw(kind, event.object));
    const reading = this.#read(event.object);
    this.#list(reading);
    return this.#update(reading);
  }

  #read(raw: RawObject): Reading {
    const object = readObject(raw, this.#vault, { metadataOnly: true });
    if (!KINDS_WITH_STATUS.has(object.kind)) return { object };
    const status = (isRecord(raw['status']) ? raw['status'] : {}) as StoredStatus['status'];
    return { object, stored: { resourceVersion: raw.metadata.resourceVersion ?? '', status } };
  }

  #list(reading: Reading): void {
    this.#listing?.set(keyOf(reading.object), reading);
  }

  #finishList(): Change[] {
    const listed = this.#listing;
    this.#listing = undefined;
    if (!listed) return [];
    const gone = [...this.#known.keys()].filter((key) => !listed.has(key));
    return [...gone.flatMap((key) => this.#remove(key)), ...[...listed.values()].flatMap((one) => this.#update(one))];
  }

  #remove(key: ObjectKey): Change[] {
    this.#listing?.delete(key);
    return this.#known.delete(key) ? [{ key, deleted: true }] : [];
  }

  #update({ object, stored }: Reading): Change[] {
    const key = keyOf(object);
    const before = this.#known.get(key);
    const storedDigest = stored && digestOf(stored);
    const status = stored && { stored };
    if (before?.object.uid !== object.uid) {
      this.#known.set(key, { object, storedDigest });
      // The deletion comes first, so that nothing kept for the old object passes to the new.
      return [...(before ? [{ key, deleted: true as const }] : []), { key, object, ...status }];
    }
    const same = sameObject(before.object, object);
    this.#known.set(key, { ...before, object: same ? before.object : object, storedDigest });
    if (!same) return [{ key, object, ...status }];
    return storedDigest === before.storedDigest ? [] : [{ key, ...status }];
  }

  /** A fetch races with the watch, so it may bring an older Secret than the watch has, or a newer one. */
  #takeContent(key: ObjectKey, raw: RawObject): Change[] {
    const known = this.#known.get(key);
    const { uid = '', resourceVersion: version = '' } = raw.metadata;
    if (known?.object.kind !== 'Secret' || known.object.uid !== uid) return [];
    const behind = isOlder(version, known.object.version);
    if (behind && isOlder(version, known.fetched)) return [];

    const newest = behind ? known.object : readObject(raw, this.#vault, { metadataOnly: true });
    this.#known.set(key, { object: newest, fetched: version });
    const content = { key, object: readObject(raw, this.#vault) };
    // Saying the newer version again has the core fetch once more, where it would rest on stale content.
    return behind ? [content, { key, object: newest }] : [content];
  }
}
