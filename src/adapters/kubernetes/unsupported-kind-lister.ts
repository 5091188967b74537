import type { Outcome } from '../../model/failure.ts';
import type { RawObject } from '../../model/ports/cluster.ts';
import type { UnsupportedKind } from '../unsupported-kinds.ts';
import { findConnection, type ConnectionOptions } from './kubeconfig.ts';
import { Transport } from './transport.ts';

const TIMEOUT_MS = 30_000;
const PAGE_SIZE = 500;
const MAX_PAGES = 20;
const METADATA_ONLY = 'application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1';

/** Lists the objects of kinds that Lockstep does not support, so that their owners can be warned. */
export class UnsupportedKindLister {
  readonly #transport: Transport;

  constructor(options: ConnectionOptions) {
    this.#transport = new Transport(findConnection(options));
  }

  /** Gives the first 10,000, as metadata only. */
  async list(
    { apiVersion, plural }: UnsupportedKind,
    namespace: string | undefined,
    signal: AbortSignal,
  ): Promise<Outcome<{ readonly objects: readonly RawObject['metadata'][] }>> {
    const objects: RawObject['metadata'][] = [];
    const query = new URLSearchParams({ limit: String(PAGE_SIZE) });
    for (let page = 0; page < MAX_PAGES; page++) {
      const answer = await this.#transport.json({
        action: `list ${plural}`,
        path: `/apis/${apiVersion}${namespace ? `/namespaces/${namespace}` : ''}/${plural}?${query.toString()}`,
        headers: { accept: METADATA_ONLY },
        timeoutMs: TIMEOUT_MS,
        signal,
      });
      if (!answer.ok) return answer;
      const list = answer.body as { items?: RawObject[] | null; metadata?: { continue?: string } };
      objects.push(...(list.items ?? []).map(({ metadata }) => metadata));
      if (!list.metadata?.continue) break;
      query.set('continue', list.metadata.continue);
    }
    return { ok: true, objects };
  }

  close(): void {
    this.#transport.close();
  }
}
