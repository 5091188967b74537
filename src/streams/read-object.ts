import { digestOf } from '../model/digest.ts';
import { messageOf } from '../model/failure.ts';
import { isKind, type Kind } from '../model/kinds.ts';
import type { ClusterObject } from '../model/objects/index.ts';
import { compareText } from '../model/order.ts';
import type { RawObject } from '../model/ports/cluster.ts';
import type { Sealed, SealedJson } from '../model/sealed.ts';
import { authorityOf } from './certificate.ts';
import { managerOf, readMetadata } from './metadata.ts';
import { canonical, isRecord } from './plain-data.ts';
import { parseLeniently, type Report } from './parse-leniently.ts';
import { PARAMETERS_KEY } from '../model/provisioning.ts';
import { readParameters } from './schemas/parameters.ts';
import { SCHEMAS } from './schemas/index.ts';
import { readSecretContent } from './secret-content.ts';
import { unreadFields } from './unread-fields.ts';
import type { Vault } from './vault.ts';

export interface ReadOptions {
  /** Leaves a Secret without `content`. The object itself cannot tell, since an empty Secret has no `data` either. */
  readonly metadataOnly?: boolean;
}

const PROBLEMS_SHOWN = 3;
const UNREAD_SHOWN = 16;
/** In one plugin's configuration. Each takes some microseconds to seal. */
const MAX_TEXTS = 20_000;

function readConfigMap({ data }: RawObject): object {
  const textAt = (key: string): string | undefined =>
    isRecord(data) && typeof data[key] === 'string' ? data[key] : undefined;
  return { ...authorityOf(textAt, (pem) => pem), ...readParameters(textAt(PARAMETERS_KEY)) };
}

function readFields(kind: Kind, raw: RawObject, report: Report): object {
  if (kind === 'Namespace' || kind === 'Secret') return {};
  if (kind === 'ConfigMap') return readConfigMap(raw);
  // Metadata and status are often most of an object, so they are not copied without need.
  const { metadata: _, status, ...body }: Record<string, unknown> = raw;
  if (kind === 'Service') body['status'] = status;
  if (kind === 'EndpointSlice') body['metadata'] = { labels: raw.metadata['labels'] };
  return parseLeniently<object>(SCHEMAS[kind], body, report);
}

function sealConfig({ config }: Record<string, unknown>, vault: Vault, report: Report): { config?: SealedJson } {
  if (config === undefined || config === null) return {};
  let count = 0;
  const seal = (text: string): Sealed => {
    if (++count > MAX_TEXTS) throw new Error(`holds more than ${MAX_TEXTS} strings`);
    return vault.seal(text);
  };
  try {
    return { config: canonical(config, seal) };
  } catch (error) {
    report('config', messageOf(error));
    return {};
  }
}

function readSealed(kind: Kind, raw: RawObject, vault: Vault, report: Report): object {
  if (kind === 'Secret') return { content: readSecretContent(raw, vault, report) };
  const { rawLicenseString: license } = raw;
  if (kind === 'KongLicense' && typeof license === 'string') return { payload: vault.seal(license) };
  if (kind === 'KongVault' && isRecord(raw['spec'])) return sealConfig(raw['spec'], vault, report);
  return kind === 'KongPlugin' || kind === 'KongClusterPlugin' ? sealConfig(raw, vault, report) : {};
}

function defectOf(problems: readonly string[]): { defect?: string } {
  if (problems.length === 0) return {};
  const more = problems.length > PROBLEMS_SHOWN ? [`and ${problems.length - PROBLEMS_SHOWN} more`] : [];
  return { defect: [...problems.slice(0, PROBLEMS_SHOWN), ...more].join('; ') };
}

function unreadOf(kind: Kind, raw: RawObject): Pick<ClusterObject, 'unread'> {
  const unread = unreadFields(kind, raw)
    .slice(0, UNREAD_SHOWN)
    .map(({ field, reason = `Lockstep knows no such field of ${kind}` }) => ({ field, reason }))
    .sort((a, b) => compareText(a.field, b.field));
  return unread.length > 0 ? { unread } : {};
}

/** The slim, sealed form of an object. Throws only for a kind that is not in `KINDS`. */
export function readObject(raw: RawObject, vault: Vault, { metadataOnly }: ReadOptions = {}): ClusterObject {
  const { kind = '' } = raw;
  if (!isKind(kind)) throw new Error(`cannot read an object of kind "${kind}"`);
  const problems: string[] = [];
  const report: Report = (field, problem) => problems.push(`${field}: ${problem}`);

  const sealed = kind === 'Secret' && metadataOnly ? {} : readSealed(kind, raw, vault, report);
  const plain = {
    ...readMetadata(kind, raw, report),
    ...readFields(kind, raw, report),
    ...defectOf(problems),
    ...unreadOf(kind, raw),
  };
  // Plugin config is not in the digest. An edit to it changes the generation, which is.
  const version = kind === 'Secret' ? (raw.metadata.resourceVersion ?? '') : digestOf(plain);
  return { ...plain, ...sealed, ...managerOf(raw), version } as ClusterObject;
}
