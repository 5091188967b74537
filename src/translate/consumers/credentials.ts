import { CREDENTIAL_LABEL } from '../../model/kinds.ts';
import type { Memo } from '../../model/derive/index.ts';
import type { Secret } from '../../model/objects/index.ts';
import type { Decision, Draft, Fault } from '../../model/overlay.ts';
import { OWN_GROUPS } from '../../model/own-groups.ts';
import type { Section } from '../../model/plan.ts';
import { sizeOf } from '../../model/sealed.ts';
import type { Sealed } from '../../model/sealed.ts';
import { traitsOf } from '../../model/traits.ts';
import type { TranslationInputs, TranslationSettings } from '../../model/translation.ts';
import { invalidField } from '../faults.ts';
import { originOf, tagFaults } from '../origin.ts';
import type { Origin } from '../../model/routing-model.ts';
import { limitFaults } from '../tenants/limits.ts';
import { isTrusted, trustRemedy } from '../tenants/trust.ts';

interface CredentialType {
  readonly section: Section;
  /** The key that names the credential. Kong wants it unique, among all consumers unless it is `shared`. */
  readonly identity: string;
  readonly shared?: true;
  /** One key of each list is needed. */
  readonly needs: readonly (readonly string[])[];
  readonly optional?: readonly string[];
}

const TYPES = new Map<string, CredentialType>([
  ['key-auth', { section: 'keyauth_credentials', identity: 'key', needs: [], optional: ['ttl'] }],
  ['basic-auth', { section: 'basicauth_credentials', identity: 'username', needs: [['password']] }],
  ['hmac-auth', { section: 'hmacauth_credentials', identity: 'username', needs: [['secret']] }],
  ['jwt', { section: 'jwt_secrets', identity: 'key', needs: [['secret', 'rsa_public_key']], optional: ['algorithm'] }],
  [
    'oauth2',
    {
      section: 'oauth2_credentials',
      identity: 'client_id',
      needs: [['name'], ['client_secret']],
      optional: ['redirect_uris', 'hash_secret', 'client_type'],
    },
  ],
  ['acl', { section: 'acls', identity: 'group', shared: true, needs: [] }],
]);

/** The credentials that a plugin of this type authenticates by, if it does. */
export function sectionFor(pluginType: string): Section | undefined {
  return pluginType === 'acl' ? undefined : TYPES.get(pluginType)?.section;
}

const NOT_TEXT: Readonly<Record<string, Sealed['as']>> = {
  ttl: 'parsed',
  hash_secret: 'parsed',
  redirect_uris: 'list',
};

export interface Credential {
  readonly origin: Origin;
  readonly section: Section;
  readonly fields: Readonly<Record<string, Sealed>>;
  /** The field that Kong wants unique, and a text that is equal exactly when two credentials clash on it. */
  readonly identity: { readonly field: string; readonly token: string; readonly shared: boolean };
}

export interface CredentialDraft extends Draft {
  readonly credential?: Credential;
}

/** Refuses vault references and reserved group names. With either, a tenant's consumer could pose as another's. */
function forbiddenIn(settings: TranslationSettings, secret: Secret, fields: Record<string, Sealed>): Fault[] {
  const isVaulted = traitsOf(fields).has('vault reference') && !isTrusted(settings, secret.namespace);
  const vaulted = `a {vault://...} reference reads the gateway's vaults or environment, which a tenant may not do: ${trustRemedy(secret.namespace)}`;
  const messages = [
    ...(isVaulted ? [vaulted] : []),
    ...(traitsOf(fields['group'] ?? null).has('own group') ? [`a group's name may not start with ${OWN_GROUPS}`] : []),
  ];
  return messages.map((message) => invalidField(secret, 'data', message));
}

function draftCredential(settings: TranslationSettings, secret: Secret): CredentialDraft {
  const type = TYPES.get(secret.labels[CREDENTIAL_LABEL] ?? '');
  if (!type) {
    const message = `must be one of ${[...TYPES.keys()].join(', ')}`;
    return { faults: [invalidField(secret, `metadata.labels[${CREDENTIAL_LABEL}]`, message)] };
  }

  const needs = [[type.identity], ...type.needs];
  const fields: Record<string, Sealed> = {};
  for (const key of [...needs.flat(), ...(type.optional ?? [])]) {
    const value = secret.content?.values[key];
    const as = NOT_TEXT[key];
    if (value && value.shape !== 'empty') fields[key] = as ? { ...value.sealed, as } : value.sealed;
  }
  const lacking = needs.filter((choices) => !choices.some((key) => fields[key]));
  const token = `${type.section} ${fields[type.identity]?.$sealed}`;
  return {
    faults: [
      ...lacking.map((choices) => invalidField(secret, 'data', `needs a value for ${choices.join(' or ')}`)),
      ...forbiddenIn(settings, secret, fields),
      ...limitFaults(settings, secret, 'data', 'credentialBytes', sizeOf(fields)),
      ...tagFaults(secret),
    ],
    credential: {
      origin: originOf(secret),
      section: type.section,
      fields,
      identity: { field: type.identity, token, shared: type.shared ?? false },
    },
  };
}

/** A credential that was replaced must stop working, even when its successor is broken. */
export function decideCredentials({ overlay, settings }: TranslationInputs): Memo<Decision<CredentialDraft>> {
  return overlay.onDemand('credential', { kinds: ['Secret'], retention: 'never' }, (secret) =>
    draftCredential(settings, secret),
  );
}
