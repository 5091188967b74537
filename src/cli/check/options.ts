import type { Profile } from '../../model/plan.ts';
import type { Flags } from '../flags/index.ts';

export const ASSUMABLE = ['secrets', 'services', 'plugins', 'gateways'] as const;

export type Assumable = (typeof ASSUMABLE)[number];

export interface CheckOptions {
  readonly paths: readonly string[];
  readonly flags: Flags;
  readonly routerFlavor?: Profile['flavor'];
  readonly companionPlugin?: boolean;
  readonly assume: readonly Assumable[];
  /** For the objects that name none. */
  readonly namespace?: string;
  readonly customPlugins?: readonly string[];
  /** Files of requests, and of how each must be treated. */
  readonly expect?: readonly string[];
  /** A warning refuses the input too. */
  readonly strict?: boolean;
}
