import type { SealedJson } from '../sealed.ts';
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
}

export interface KongPlugin extends ObjectBase<'KongPlugin'>, PluginFields {}
export interface KongClusterPlugin extends ObjectBase<'KongClusterPlugin'>, PluginFields {}

export interface KongConsumer extends ObjectBase<'KongConsumer'> {
  readonly username?: string;
  readonly customId?: string;
  readonly credentials: readonly string[];
  readonly consumerGroups: readonly string[];
}
