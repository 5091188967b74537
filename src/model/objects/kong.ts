import type { SealedJson, SealedObject } from '../sealed.ts';
import type { ObjectBase } from './base.ts';

export interface SecretKeyReference {
  /** Only a KongClusterPlugin names one. */
  readonly namespace?: string;
  readonly name: string;
  readonly key: string;
}

interface PluginFields {
  readonly plugin: string;
  /** Every string value in it is sealed. */
  readonly config?: SealedJson;
  readonly configFrom?: SecretKeyReference;
  readonly configPatches: readonly { readonly path: string; readonly valueFrom: SecretKeyReference }[];
  readonly disabled: boolean;
  readonly protocols: readonly string[];
  readonly instanceName?: string;
  /** It has an `ordering`, which only Kong Enterprise knows. */
  readonly ordered?: true;
}

export interface KongPlugin extends ObjectBase<'KongPlugin'>, PluginFields {}
export interface KongClusterPlugin extends ObjectBase<'KongClusterPlugin'>, PluginFields {}

export interface KongConsumer extends ObjectBase<'KongConsumer'> {
  readonly username?: string;
  readonly customId?: string;
  readonly credentials: readonly string[];
  readonly consumerGroups: readonly string[];
  /** The type of its `controlPlaneRef`, unless that is `kic`. It is then meant for other gateways. */
  readonly controlPlane?: string;
}

export interface UpstreamHash {
  readonly input?: string;
  readonly header?: string;
  readonly cookie?: string;
  readonly cookiePath?: string;
  readonly queryArg?: string;
  readonly uriCapture?: string;
}

export interface KongUpstreamPolicy extends ObjectBase<'KongUpstreamPolicy'> {
  readonly algorithm?: string;
  readonly slots?: number;
  readonly hashOn?: UpstreamHash;
  readonly hashOnFallback?: UpstreamHash;
  readonly stickySessions?: { readonly cookie: string; readonly cookiePath: string };
  /** Kong's own fields, in camel case. */
  readonly healthchecks?: SealedObject;
}

export interface KongVault extends ObjectBase<'KongVault'> {
  readonly backend: string;
  readonly prefix: string;
  readonly description?: string;
  readonly tags: readonly string[];
  /** Every string value in it is sealed. */
  readonly config?: SealedJson;
  /** The type of its `controlPlaneRef`. */
  readonly controlPlane: string;
}

export interface KongLicense extends ObjectBase<'KongLicense'> {
  readonly enabled: boolean;
  /** Its `rawLicenseString`, sealed. */
  readonly payload?: SealedJson;
}
