import { refOf, service, type KubeObject } from '../harness/index.ts';
import {
  clusterPlugin,
  consumer,
  credential,
  plugin,
  pluginFromSecret,
  route,
  rule,
  settings,
  type Answer,
} from '../support/index.ts';

/** One edit that breaks one object, and with it the route `/NAME`. */
export interface Breakage {
  name: string;
  sound: KubeObject[];
  edit: KubeObject;
  /** As `KIND NAMESPACE/NAME`. */
  culprit: string;
  /** What the route answers before the edit and after it. */
  before: Answer;
  after: Answer;
}

const nameOf = (object: KubeObject): string =>
  `${object.kind} ${object.kind === 'KongClusterPlugin' ? `/${object.metadata.name}` : refOf(object)}`;

function breakage(
  sound: KubeObject[],
  edit: KubeObject,
  before: Answer,
  { culprit = edit, after = before } = {},
): Breakage {
  return { name: edit.metadata.name, sound, edit, culprit: nameOf(culprit), before, after };
}

function badSettings(name: string, type: string, good: object, bad: object, answer: Answer = 'web'): Breakage {
  return breakage([plugin(name, type, good), route(name, { plugins: name })], plugin(name, type, bad), answer);
}

const LIMIT = { minute: 1_000_000 };
const unknown = plugin('unknown-plugin', 'no-such-plugin');
const fromSecret = pluginFromSecret('from-secret', 'basic-auth');
const retrying = (retries: string): KubeObject =>
  service({
    name: 'retries',
    annotations: { 'konghq.com/retries': retries },
    spec: { clusterIP: 'None', ports: [{ name: 'http', port: 80 }] },
  });

export const BREAKAGES: Breakage[] = [
  badSettings('wrong-type', 'rate-limiting', LIMIT, { minute: 'many' }),
  badSettings('no-limit', 'rate-limiting', LIMIT, { limit_by: 'ip' }),
  badSettings('wrong-choice', 'correlation-id', { generator: 'uuid' }, { generator: 'dice' }),
  badSettings('header-name', 'key-auth', { key_names: ['apikey'] }, { key_names: ['api key!'] }, 401),
  badSettings('unknown-field', 'key-auth', { key_in_query: false }, { key_in_cookie: true }, 401),
  badSettings('both-lists', 'acl', { allow: ['staff'] }, { allow: ['staff'], deny: ['guests'] }, 401),
  badSettings('address-range', 'ip-restriction', { allow: ['127.255.0.1'] }, { allow: ['127.0.0.1/99'] }, 403),
  badSettings('wrong-member', 'cors', { methods: ['GET'] }, { methods: ['FETCH'] }),
  badSettings('out-of-range', 'request-termination', { status_code: 418 }, { status_code: 99 }, 418),
  badSettings('exclusive', 'request-termination', { status_code: 410 }, { message: 'gone', body: 'gone' }, 410),
  badSettings('wrong-pattern', 'request-transformer', { http_method: 'GET' }, { http_method: 'get' }),
  badSettings('no-colon', 'response-transformer', { add: { headers: ['a:b'] } }, { add: { headers: ['ab'] } }),
  badSettings('required', 'redirect', { location: 'http://localhost/' }, { status_code: 302 }, 301),
  badSettings('not-a-list', 'cors', { origins: ['*'] }, { origins: 7 }),
  breakage([unknown, route('unknown-plugin')], route('unknown-plugin', { plugins: 'unknown-plugin' }), 'web', {
    culprit: unknown,
    after: 500,
  }),
  breakage(
    [settings('from-secret', { hide_credentials: true }), fromSecret, route('from-secret', { plugins: 'from-secret' })],
    settings('from-secret', { hide_credentials: 'perhaps' }),
    401,
    { culprit: fromSecret },
  ),
  breakage(
    [clusterPlugin('cluster-wide', 'rate-limiting', LIMIT), route('cluster-wide', { plugins: 'cluster-wide' })],
    clusterPlugin('cluster-wide', 'rate-limiting', { minute: -1 }),
    'web',
  ),
  breakage([route('regex')], route('regex', { rules: [rule('~/regex(?=ahead)')] }), 'web'),
  // The Service has no endpoints.
  breakage([retrying('3'), route('retries', { backends: ['retries'] })], retrying('99999'), 503),
  breakage(
    [
      credential('credential', 'basic-auth', { username: 'ann', password: 'secret' }),
      consumer('ann', ['credential']),
      route('credential'),
    ],
    credential('credential', 'basic-auth', { username: 'ann', password: '' }),
    'web',
  ),
];
