import { BUNDLED } from '../../../model/bundled-plugins.ts';

export const NOT_FOR_CONSUMERS: ReadonlySet<string> = new Set([
  'acl',
  'acme',
  'ai-request-transformer',
  'basic-auth',
  'bot-detection',
  'cors',
  'hmac-auth',
  'jwt',
  'key-auth',
  'ldap-auth',
  'oauth2',
  'post-function',
  'pre-function',
  'session',
  'standard-webhooks',
]);

export const isAvailable = (name: string, custom: readonly string[]): boolean =>
  BUNDLED.has(name) || custom.includes(name);

export const availablePlugins = (custom: readonly string[]): string[] => [...new Set([...BUNDLED.keys(), ...custom])];
