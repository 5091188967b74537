import type { Profile } from './plan.ts';

export interface PodName {
  readonly namespace: string;
  readonly name: string;
  readonly uid: string;
}

/** A Kong node, as discovery or the flags name it. */
export interface Member {
  /** The pod's UID, or the URL of a fixed node. */
  readonly id: string;
  /** For people: the pod's name, or the URL's host and port. */
  readonly name: string;
  readonly url: string;
  /** The name to expect in the Admin API's certificate. */
  readonly serverName?: string;
  /** It is a tenant's, and is not shown the shared fleet's admin token or headers. */
  readonly tenant?: true;
  readonly pod?: PodName;
  /** The pod is Ready, so Services send it traffic. Always true for a fixed node. */
  readonly serving: boolean;
  readonly terminating: boolean;
}

export interface ProxyListener {
  readonly ip: string;
  readonly port: number;
  readonly ssl: boolean;
  readonly http2: boolean;
  readonly proxyProtocol: boolean;
  /** Present for a port of `stream_listen`. */
  readonly stream?: 'tcp' | 'udp';
}

/** What a node says of itself at `GET /`. */
export interface NodeFacts {
  readonly version: string;
  /** `off` for a DB-less node. */
  readonly database: string;
  readonly profile: Profile;
  /** Names the version, flavor and plugins together: nodes with the same one accept the same configuration. */
  readonly signature: string;
  readonly workers: number;
  readonly listeners: readonly ProxyListener[];
  /** For a node that has the companion plugin, and takes no deltas all the same. */
  readonly whyNoDeltas?: string;
}

/** The pod condition that gateway pods list under `readinessGates`. */
export const READINESS_GATE = 'lockstep.internal/serving';

export const DEFAULT_FLEET = 'default';
