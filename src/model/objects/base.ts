import type { Kind } from '../kinds.ts';

export type StringMap = Readonly<Record<string, string>>;

/** What every object keeps of its metadata. Objects are plain, immutable JSON, with CRD defaults filled in. */
export interface ObjectBase<K extends Kind> {
  readonly kind: K;
  readonly apiVersion: string;
  /** Empty for a cluster-scoped kind. */
  readonly namespace: string;
  readonly name: string;
  readonly uid: string;
  /** 0 for a kind that has none. */
  readonly generation: number;
  /** RFC 3339 in UTC, so that text order is age order. */
  readonly createdAt: string;
  /**
   * Changes whenever anything else here does, and is the same on every replica and after a restart. It is never made
   * from a handle or a secret value.
   */
  readonly version: string;
  /** Only the labels and annotations that mean something to Lockstep. A Namespace keeps all its labels. */
  readonly labels: StringMap;
  readonly annotations: StringMap;
  /** The field manager that last wrote it. It is no part of `version`, and replicas may differ on it. */
  readonly manager?: string;
  /** Set by a rollback, and no part of `version`: the later versions that it takes out of service. */
  readonly undoes?: readonly string[];
  /** Why the object could not be read. Its other fields then hold what could be, or are empty. */
  readonly defect?: string;
  /** Fields that it has, and that take no effect. */
  readonly unread?: readonly { readonly field: string; readonly reason: string }[];
}

export interface LabelSelector {
  readonly matchLabels?: StringMap;
  readonly matchExpressions?: readonly {
    readonly key: string;
    readonly operator: string;
    readonly values?: readonly string[];
  }[];
}
