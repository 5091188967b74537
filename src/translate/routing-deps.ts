import type { TranslationInputs } from '../model/translation.ts';
import type { Reach } from './extensions.ts';
import type { MayRefer } from './grants.ts';
import type { ClassParameters } from './ingress-class.ts';
import type { PluginAttacher } from './plugins/attach.ts';
import type { PluginCatalog } from './plugins/catalog.ts';
import type { HasPcre } from './routes/matches.ts';
import type { Services } from './services.ts';
import type { TlsPolicies } from './tls/policies.ts';

/** What drafting an Ingress or a Gateway API route may read. */
export interface RoutingDeps extends Pick<TranslationInputs, 'store' | 'settings'> {
  readonly mayRefer: MayRefer;
  readonly catalog: PluginCatalog;
  readonly attach: PluginAttacher;
  readonly services: Services;
  readonly tlsPolicies: TlsPolicies;
  readonly parameters: ClassParameters;
  readonly hasPcre: HasPcre;
  /** A tracked read of whether every node has the companion plugin at work. */
  readonly hasCompanion: () => boolean;
  /** A tracked read. */
  readonly extensions: () => Reach;
}
