import type { Reply } from '../http.ts';
import { refusal, type Behaviour, type Exchange } from '../proxy/exchange.ts';
import type { PluginConfig } from './schemas.ts';

/** `consumerKey` is an id or a username. Without a credential, the consumer is the anonymous one. */
function signIn(exchange: Exchange, consumerKey: string, credential?: { id: string; identifier: string }): undefined {
  const consumer = exchange.build.config.consumers.find(({ id, username }) => [id, username].includes(consumerKey));
  if (!consumer) throw new Error(`no consumer ${consumerKey}`);
  exchange.consumer = consumer;
  exchange.credentialId = credential?.id;
  const identity = {
    'x-consumer-id': consumer.id,
    'x-consumer-custom-id': consumer.custom_id,
    'x-consumer-username': consumer.username,
    'x-credential-identifier': credential?.identifier,
    'x-anonymous-consumer': credential ? undefined : 'true',
  };
  for (const [name, value] of Object.entries(identity)) {
    if (value === undefined) exchange.outgoing.headers.delete(name);
    else exchange.outgoing.headers.set(name, [value]);
  }
}

function fail(
  exchange: Exchange,
  anonymous: string | undefined,
  message: string,
  challenge: string,
): Reply | undefined {
  return anonymous ? signIn(exchange, anonymous) : refusal(exchange, 401, message, { 'www-authenticate': challenge });
}

export const keyAuth: Behaviour<PluginConfig<'key-auth'>> = {
  access(exchange, config) {
    const { request, outgoing, build } = exchange;
    if (request.method === 'OPTIONS' && !config.run_on_preflight) return undefined;
    if (config.anonymous && exchange.credentialId) return undefined;

    const [key] = config.key_names.flatMap((name) => [
      ...((config.key_in_header && request.headers.get(name.toLowerCase())) || []),
      ...((config.key_in_query && request.query.get(name)) || []),
    ]);
    if (config.hide_credentials) {
      for (const name of config.key_names) outgoing.headers.delete(name.toLowerCase());
      const isKey = (pair: string) => config.key_names.includes(pair.split('=')[0] ?? '');
      outgoing.query = outgoing.query
        .split('&')
        .filter((pair) => !isKey(pair))
        .join('&');
    }
    const credential = key && build.config.keyauth_credentials.find((candidate) => candidate.key === key);
    if (credential) return signIn(exchange, credential.consumer.id, { id: credential.id, identifier: credential.id });
    const challenge = config.realm ? `Key realm="${config.realm}"` : 'Key';
    return fail(exchange, config.anonymous, key ? 'Unauthorized' : 'No API key found in request', challenge);
  },
};

export const basicAuth: Behaviour<PluginConfig<'basic-auth'>> = {
  access(exchange, config) {
    if (config.anonymous && exchange.credentialId) return undefined;
    const [, encoded = ''] = /^basic\s+(\S+)/i.exec(exchange.request.headers.get('authorization')?.[0] ?? '') ?? [];
    const given = Buffer.from(encoded, 'base64').toString();
    const credential = exchange.build.config.basicauth_credentials.find(
      ({ username, password }) => `${username}:${password}` === given,
    );
    if (config.hide_credentials) exchange.outgoing.headers.delete('authorization');
    if (!credential) return fail(exchange, config.anonymous, 'Unauthorized', `Basic realm="${config.realm}"`);
    return signIn(exchange, credential.consumer.id, { id: credential.id, identifier: credential.username });
  },
};

/** For the schemes the fake Kong cannot check: a route that asks for one stays closed. */
export const refuseEveryone: Behaviour<object> = {
  access: (exchange) => refusal(exchange, 401, 'Unauthorized'),
};

export const acl: Behaviour<PluginConfig<'acl'>> = {
  access(exchange, { allow, deny, hide_groups_header }) {
    const { consumer, build, outgoing } = exchange;
    if (!consumer) return refusal(exchange, 401, 'Unauthorized');
    const groups = build.config.acls.filter((entry) => entry.consumer.id === consumer.id).map(({ group }) => group);
    const inAny = (listed: string[]) => groups.some((group) => listed.includes(group));
    if (deny.length > 0 ? inAny(deny) : !inAny(allow)) return refusal(exchange, 403, 'You cannot consume this service');
    if (!hide_groups_header && groups.length > 0) outgoing.headers.set('x-consumer-groups', [groups.join(', ')]);
    return undefined;
  },
};
