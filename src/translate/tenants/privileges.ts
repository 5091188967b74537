import type { Fault } from '../../model/overlay.ts';
import type { SealedJson } from '../../model/sealed.ts';
import { traitsOf } from '../../model/traits.ts';
import type { Field, Trait } from '../../model/traits.ts';
import type { TranslationSettings } from '../../model/translation.ts';
import { annotationField, faultOf, invalidField } from '../faults.ts';
import type { Plugin } from '../plugins/config.ts';
import { isRunByTenant, isTrusted, trustRemedy } from './trust.ts';

// What only a trusted namespace's plugin may do, from the schemas and handlers of the plugins that Kong 3.9 bundles.

const FIT_FOR_TENANTS = 'lockstep.internal/fit-for-tenants';

interface Privilege {
  readonly types: RegExp;
  /** Names the part of a config that needs the privilege. If absent, the plugin always needs it. */
  readonly takenBy?: (traits: ReadonlySet<Trait>) => string | undefined;
  readonly does: string;
}

const ANY = /^/;
/** All but those whose URLs are only ever text in a request or a response. */
const MAY_CALL = /^(?!(cors|redirect|request-termination|(request|response)-transformer)$)/;
const AI = /^ai-(proxy|request-transformer|response-transformer)/;

const RUNS_LUA = 'runs Lua in the gateway';
const USES_FILES = "uses the gateway's files";
const USES_IDENTITY = "uses the gateway's own cloud credentials";
const CALLS_ANYWHERE = "lets callers reach any address, the gateway's own included";

function setting(...fields: Field[]): Privilege['takenBy'] {
  return (traits) => fields.find((field) => traits.has(field));
}

function addressIn(...fields: Field[]): Privilege['takenBy'] {
  return (traits) => fields.flatMap((field) => (traits.has(field) ? `more than a name in ${field}` : []))[0];
}

function holding(trait: Trait, what: string): Privilege['takenBy'] {
  return (traits) => (traits.has(trait) ? what : undefined);
}

function lacking(fields: readonly Field[], when?: Trait): Privilege['takenBy'] {
  return (traits) =>
    (!when || traits.has(when)) && !fields.every((field) => traits.has(field))
      ? `leaving out ${fields.join(' or ')}`
      : undefined;
}

const PRIVILEGES: readonly Privilege[] = [
  { types: /^((pre|post)-function|exit-transformer)$/, does: RUNS_LUA },
  { types: /^(file-log|acme)$/, does: USES_FILES },
  { types: ANY, takenBy: setting('custom_fields_by_lua'), does: RUNS_LUA },
  {
    types: /^(request|route)-transformer/,
    takenBy: holding('lua template', 'a $(...) that does more than look up headers, query_params or uri_captures'),
    does: RUNS_LUA,
  },
  {
    types: ANY,
    takenBy: holding('vault reference', 'a {vault://...} reference'),
    does: "reads the gateway's vaults or environment",
  },
  { types: MAY_CALL, takenBy: holding('admin url', 'a URL'), does: "leads to the gateway's Admin API" },
  { types: /^grpc-(gateway|web)$/, takenBy: setting('proto'), does: USES_FILES },
  { types: /^opentelemetry$/, takenBy: setting('logs_endpoint'), does: "sends out the gateway's own log" },
  { types: /^proxy-cache$/, takenBy: setting('dictionary_name'), does: "writes to the gateway's other shared memory" },
  { types: /^aws-lambda$/, takenBy: lacking(['aws_key', 'aws_secret']), does: USES_IDENTITY },
  { types: /^aws-lambda$/, takenBy: setting('host', 'proxy_url', 'aws_sts_endpoint_url'), does: CALLS_ANYWHERE },
  { types: /^azure-functions$/, takenBy: setting('hostdomain'), does: CALLS_ANYWHERE },
  { types: /^azure-functions$/, takenBy: addressIn('appname'), does: CALLS_ANYWHERE },
  { types: AI, takenBy: addressIn('azure_instance', 'aws_region'), does: CALLS_ANYWHERE },
  { types: AI, takenBy: lacking(['aws_access_key_id', 'aws_secret_access_key'], 'bedrock'), does: USES_IDENTITY },
  { types: AI, takenBy: setting('gcp_use_service_account'), does: USES_IDENTITY },
  {
    types: AI,
    takenBy: setting('upstream_url', 'api_endpoint', 'http_proxy_host', 'https_proxy_host'),
    does: CALLS_ANYWHERE,
  },
];

/** Whether it would hand a Secret of the platform's to a tenant that runs the fleet. */
export function isWithheld(settings: TranslationSettings, plugin: Plugin): boolean {
  const readsSecret = plugin.configFrom !== undefined || plugin.configPatches.length > 0;
  const isPlatforms = plugin.kind === 'KongClusterPlugin' && plugin.annotations[FIT_FOR_TENANTS] !== 'true';
  return readsSecret && isPlatforms && isRunByTenant(settings);
}

export function withheldFault(plugin: Plugin): Fault {
  const message = 'must be "true" before a plugin that reads a Secret is sent to a fleet that a tenant runs';
  return faultOf(plugin, 'forbidden', annotationField(FIT_FOR_TENANTS), message);
}

/** What keeps a tenant from having this plugin. `config` is absent while it cannot be put together. */
export function privilegeFaults(settings: TranslationSettings, plugin: Plugin, config?: SealedJson): Fault[] {
  const { plugin: type, namespace } = plugin;
  if (isTrusted(settings, namespace)) return [];
  const remedy = `have the platform offer it as a KongClusterPlugin, or ${trustRemedy(namespace)}`;
  const traits = config === undefined ? undefined : traitsOf(config);
  const taken = PRIVILEGES.filter(({ types }) => types.test(type)).flatMap(({ takenBy, does }) => {
    const what = takenBy ? traits && takenBy(traits) : type;
    const message = `${what} ${does}, which a tenant may not do: ${remedy}`;
    return what ? [invalidField(plugin, takenBy ? 'config' : 'plugin', message)] : [];
  });
  const isListed = settings.tenantPlugins?.includes(type) ?? true;
  const unlisted = `tenants may not use ${type}: add it to --tenant-plugins, ${remedy}`;
  return taken.length > 0 || isListed ? taken : [invalidField(plugin, 'plugin', unlisted)];
}
