import { connect, filter, map, merge, type OperatorFunction } from 'rxjs';
import type { Change, StoredStatus } from '../model/changes.ts';
import { digestOf } from '../model/digest.ts';
import type { ObjectKey } from '../model/keys.ts';
import type { Kind } from '../model/kinds.ts';
import type { ClusterObject } from '../model/objects/index.ts';
import type { RawObject } from '../model/ports/cluster.ts';
import { cacheUpdates, type CacheUpdate, type FeedEvent } from './cache-updates.ts';
import { keyOfRaw } from './metadata.ts';
import { isRecord } from './plain-data.ts';
import { readObject } from './read-object.ts';
import type { Vault } from './vault.ts';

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

/** What the core has been told of each object of one watch. */
type Cache = Map<ObjectKey, Known>;

const keyOf = (raw: RawObject): ObjectKey => keyOfRaw(raw.kind as Kind, raw);

/** Turns the events of one watch into batches of slim, sealed changes, without what the core already knows. */
export function objectChanges(vault: Vault): OperatorFunction<FeedEvent, readonly Change[]> {
  return connect((events) => {
    const cache: Cache = new Map();
    const watched = events.pipe(
      cacheUpdates({ keyOf, read: (raw) => readWithStatus(raw, vault), vault }),
      map((update) => applyUpdate(cache, update)),
    );
    const fetched = events.pipe(
      filter((event) => event.type === 'fetched'),
      map(({ secret }) => (secret ? applyFetch(cache, secret, vault) : [])),
    );
    return merge(watched, fetched).pipe(filter((changes) => changes.length > 0));
  });
}

function readWithStatus(raw: RawObject, vault: Vault): Reading {
  const object = readObject(raw, vault, { metadataOnly: true });
  if (!KINDS_WITH_STATUS.has(object.kind)) return { object };
  const status = (isRecord(raw['status']) ? raw['status'] : {}) as StoredStatus['status'];
  return { object, stored: { resourceVersion: raw.metadata.resourceVersion ?? '', status } };
}

function applyUpdate(cache: Cache, update: CacheUpdate<ObjectKey, Reading>): Change[] {
  const remove = (key: ObjectKey): Change[] => (cache.delete(key) ? [{ key, deleted: true }] : []);
  if (update.type === 'delete') return remove(update.key);
  if (update.type === 'set') return set(cache, update.key, update.item);
  const gone = [...cache.keys()].filter((key) => !update.items.has(key));
  return [...gone.flatMap(remove), ...[...update.items].flatMap(([key, reading]) => set(cache, key, reading))];
}

function set(cache: Cache, key: ObjectKey, { object, stored }: Reading): Change[] {
  const before = cache.get(key);
  const storedDigest = stored && digestOf(stored);
  const status = stored && { stored };
  if (before?.object.uid !== object.uid) {
    cache.set(key, { object, storedDigest });
    // The deletion comes first, so that nothing kept for the old object passes to the new.
    return [...(before ? [{ key, deleted: true as const }] : []), { key, object, ...status }];
  }
  const same = sameObject(before.object, object);
  cache.set(key, { ...before, object: same ? before.object : object, storedDigest });
  if (!same) return [{ key, object, ...status }];
  return storedDigest === before.storedDigest ? [] : [{ key, ...status }];
}

/** A fetch races with the watch, so it may bring an older Secret than the watch has, or a newer one. */
function applyFetch(cache: Cache, raw: RawObject, vault: Vault): Change[] {
  const key = keyOf(raw);
  const known = cache.get(key);
  const { uid = '', resourceVersion: version = '' } = raw.metadata;
  if (known?.object.kind !== 'Secret' || known.object.uid !== uid) return [];
  const behind = isOlder(version, known.object.version);
  if (behind && isOlder(version, known.fetched)) return [];

  const newest = behind ? known.object : readObject(raw, vault, { metadataOnly: true });
  cache.set(key, { object: newest, fetched: version });
  const content = { key, object: readObject(raw, vault) };
  // Repeating the newer version makes the core fetch again. Otherwise it would keep the stale content.
  return behind ? [content, { key, object: newest }] : [content];
}

function sameObject(a: ClusterObject, b: ClusterObject): boolean {
  // `version` leaves out what is sealed, and trusts a generation that not every source keeps.
  const sealedOf = (object: ClusterObject): string =>
    JSON.stringify('config' in object ? object.config : 'payload' in object && object.payload);
  return a.version === b.version && sealedOf(a) === sealedOf(b);
}

/** False for resourceVersions that are not numbers, whose order is unknown. */
function isOlder(a: string, b: string | undefined): boolean {
  return b !== undefined && /^\d+$/.test(a) && /^\d+$/.test(b) && BigInt(a) < BigInt(b);
}
