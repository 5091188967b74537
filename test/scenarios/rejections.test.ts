import { readdirSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { keyOf } from '../../src/model/keys.ts';
import type { RawObject } from '../../src/model/ports/cluster.ts';
import { makeCertificate } from '../support/certificates.ts';
import { sliceFor, until } from '../support/daemon.ts';
import {
  annotated,
  authority,
  clusterPlugin,
  consumer,
  consumerWithKey,
  gateway,
  ingress,
  plugin,
  route,
  rule,
  secret,
  service,
  tlsSecret,
} from '../support/manifests.ts';
import { needFixture } from '../support/needs.ts';
import { culprits, expectFlow, expectHolds, settled, stage } from './stage.ts';

interface Cause {
  /** The recordings of Kong's refusals that these objects would lead to, if they were translated as they stand. */
  recordings: string[];
  objects: RawObject[];
  /** Who must be blamed, and nobody else. Empty when the objects can be served after all. */
  blamed: string[];
}

const [expiredCa, pair, otherPair] = await Promise.all([
  makeCertificate({ names: ['ca'], ca: true, notAfter: new Date('2020-01-01') }),
  makeCertificate({ names: ['a.test'] }),
  makeCertificate({ names: ['a.test'] }),
]);
const header = (name: string, value = 'v', type = 'Exact') => ({ match: { headers: [{ name, value, type }] } });
const ownGateway = (name: string, host: string, certificate: string): RawObject => {
  const { spec, ...rest } = gateway({ [host]: certificate });
  const listeners = spec.listeners.slice(1).map((listener) => ({ ...listener, port: name === 'late' ? 8443 : 443 }));
  return { ...rest, metadata: { namespace: 'default', name }, spec: { ...spec, listeners } };
};

function badPlugin(recordings: string, type: string, config?: unknown): Cause {
  const [name = ''] = recordings.split(' ');
  const objects = [plugin(name, type, { config }), route(name, { plugins: name })];
  return { recordings: recordings.split(' '), objects, blamed: [`KongPlugin/default/${name}`] };
}

function badRoute(recordings: string, options: Parameters<typeof route>[1]): Cause {
  const [name = ''] = recordings.split(' ');
  return {
    recordings: recordings.split(' '),
    objects: [route(name, { hostnames: [`${name}.test`], ...options })],
    blamed: [`HTTPRoute/default/${name}`],
  };
}

const CAUSES: Cause[] = [
  badPlugin('plugin-bad-field no-flatten several-phase-1', 'rate-limiting', { minute: 'five', nope: 1 }),
  badPlugin('plugin-cluster-policy', 'rate-limiting', { minute: 5, policy: 'cluster' }),
  badPlugin('plugin-config-not-object', 'cors', 'text'),
  badPlugin('plugin-echoes-config', 'rate-limiting', { minute: 'x', redis: { password: 'made-up' } }),
  badPlugin('plugin-entity-check', 'rate-limiting', {}),
  badPlugin('plugin-missing-required', 'redirect'),
  badPlugin('plugin-unknown', 'no-such-plugin'),
  ...(process.env['KONG_BIN'] ? [badPlugin('plugin-bad-lua', 'pre-function', { access: ['not lua ('] })] : []),

  badRoute('route-header-name', header('bad header')),
  badRoute('route-header-regex expression-syntax', header('x', '(', 'RegularExpression')),
  badRoute('route-host', { hostnames: ['bad host!'] }),
  badRoute('route-host-star', { hostnames: ['*'] }),
  badRoute('route-host-wildcard', { hostnames: ['a.*.test'] }),
  badRoute('route-method field-error-hides-entity-check layout-flat', { match: { method: 'get' } }),
  badRoute('route-path-backreference', { path: String.raw`~/(a)\1` }),
  badRoute('route-path-double-slash', { path: '/a//b' }),
  badRoute('route-path-lookahead', { path: '~/(?=a)' }),
  badRoute('route-path-no-slash', { path: 'a' }),
  badRoute('route-path-percent', { path: '/%zz' }),
  badRoute('route-path-regex', { path: '~/a(' }),
  {
    recordings: ['tag-slash', 'tag-comma'],
    objects: [annotated(route('tagged'), { 'konghq.com/tags': 'a,b/c' })],
    blamed: ['HTTPRoute/default/tagged'],
  },
  {
    recordings: ['service-fields'],
    objects: [
      service('odd', { 'konghq.com/path': 'no-slash', 'konghq.com/retries': '99999' }),
      route('odd', { backend: 'odd' }),
    ],
    blamed: ['Service/default/odd'],
  },

  {
    recordings: ['plugin-auth-on-consumer'],
    objects: [plugin('auth', 'key-auth'), consumer('greedy', { plugins: 'auth', credentials: [] })],
    blamed: ['KongConsumer/default/greedy'],
  },
  {
    recordings: ['basic-auth-no-password'],
    objects: [secret('basic-key', { username: 'basic' }, 'basic-auth'), consumer('basic')],
    blamed: ['Secret/default/basic-key'],
  },
  {
    recordings: ['duplicate-consumer-username', 'several-phase-2', 'several-phase-2-no-flatten'],
    objects: [consumer('a/twin', { credentials: [] }), consumer('b/twin', { credentials: [] })],
    blamed: ['KongConsumer/b/twin'],
  },
  {
    recordings: ['duplicate-consumer-custom-id', 'duplicate-consumer-custom-id-no-flatten', 'several-phase-3'],
    objects: ['id-1', 'id-2'].map((name) => consumer(name, { custom_id: '7', credentials: [] })),
    blamed: ['KongConsumer/default/id-2'],
  },
  {
    recordings: ['duplicate-key-auth-key'],
    objects: [...consumerWithKey('first', 'shared'), ...consumerWithKey('second', 'shared')],
    blamed: ['KongConsumer/default/second'],
  },
  {
    recordings: ['duplicate-plugin-on-route-no-ids'],
    objects: [plugin('cors-1', 'cors'), plugin('cors-2', 'cors'), route('twice', { plugins: 'cors-1,cors-2' })],
    blamed: ['HTTPRoute/default/twice'],
  },

  {
    recordings: ['certificate-garbage'],
    objects: [
      ownGateway('garbage', 'garbage.test', 'garbage'),
      tlsSecret('garbage', { cert: 'garbage', key: pair.key }),
    ],
    blamed: ['Secret/default/garbage'],
  },
  {
    recordings: ['certificate-key-mismatch'],
    objects: [
      ownGateway('mismatch', 'mismatch.test', 'mismatch'),
      tlsSecret('mismatch', { cert: pair.cert, key: otherPair.key }),
    ],
    blamed: ['Secret/default/mismatch'],
  },
  {
    recordings: ['ca-certificate-expired'],
    objects: [authority('Secret', 'expired-ca', expiredCa.cert, crypto.randomUUID())],
    blamed: ['Secret/default/expired-ca'],
  },
  {
    recordings: ['ca-certificate-not-ca'],
    objects: [authority('ConfigMap', 'leaf', pair.cert, crypto.randomUUID())],
    blamed: ['ConfigMap/default/leaf'],
  },
  {
    recordings: ['route-snis-on-http'],
    objects: [ingress('plain-snis', { annotations: { protocols: 'http', snis: 'a.test' } })],
    blamed: ['Ingress/default/plain-snis'],
  },
  {
    recordings: ['duplicate-sni'],
    objects: [
      tlsSecret('one', pair),
      tlsSecret('two', otherPair),
      ownGateway('early', 'a.test', 'one'),
      ownGateway('late', 'a.test', 'two'),
    ],
    blamed: ['Gateway/default/late'],
  },
  {
    recordings: ['sni-name'],
    objects: [ownGateway('by-address', '127.0.0.1', 'one')],
    blamed: ['Gateway/default/by-address'],
  },

  {
    recordings: ['route-header-host', 'route-header-name-dot', 'expression-unknown-field'],
    objects: [
      route('odd-headers', {
        rules: [rule({ path: '/h', ...header('host') }), rule({ path: '/d', ...header('x.dot') })],
      }),
    ],
    blamed: [],
  },
  {
    recordings: ['duplicate-id', 'duplicate-route-name', 'duplicate-service-name', 'duplicate-upstream-name'],
    objects: [route('n', { hostnames: ['b.c.test'] }), route('n.b', { hostnames: ['c.test'] })],
    blamed: [],
  },
  {
    recordings: ['duplicate-plugin-instance-name'],
    objects: ['name-1', 'name-2'].flatMap((name) => [
      plugin(name, 'cors', { instance_name: 'same' }),
      route(name, { plugins: name }),
    ]),
    blamed: [],
  },
  {
    recordings: ['target-address', 'target-weight', 'duplicate-target-no-ids'],
    objects: [
      service('heavy'),
      {
        ...sliceFor('default', 'heavy', { address: '127.0.0.1', port: 1 }),
        endpoints: ['bad host', '127.0.0.1', '127.0.0.1'].map((one) => ({ addresses: [one] })),
      },
      route('heavy', {
        rules: [
          {
            ...rule({ path: '/heavy' }),
            backendRefs: [
              { name: 'heavy', port: 80, weight: 1_000_000 },
              { name: 'web', port: 80 },
            ],
          },
        ],
      }),
    ],
    blamed: ['Service/default/heavy'],
  },
];

/** No object can cause these, since translation alone decides the layout, references, ids, names and field types. */
const OURS_ALONE =
  /^(dangling-|entity-|format-version|top-level|layout-nested|tag-not-string|upstream-name|route-(bad-id|expression|grpc-strip-path|name|no-matcher|unknown-field))|-(nested|mixed-layout)(-no-ids)?$/;
/** It has a cause above only when there is a real Kong to refuse it. */
const NEEDS_KONG = /^plugin-bad-lua/;

it('every recorded refusal has a cause below, or cannot be caused', (context) => {
  const recorded = readdirSync(needFixture(context, 'kong', 'exchanges')).flatMap(
    (file) => /^reject-(.*)\.json$/.exec(file)?.[1] ?? [],
  );
  const caused = CAUSES.flatMap(({ recordings }) => recordings);
  expect(recorded.filter((name) => !caused.includes(name) && !OURS_ALONE.test(name) && !NEEDS_KONG.test(name))).toEqual(
    [],
  );
  expect(caused.filter((name) => !recorded.includes(name))).toEqual([]);
});

describe.each(['expressions', 'traditional_compatible', 'traditional'] as const)('under %s', (flavor) => {
  it('all of them together end with the right objects blamed, and all else serving', async () => {
    const staged = await stage({ flavor, flags: { 'vet-limit': '0', 'trusted-namespaces': '*' } });
    for (const object of CAUSES.flatMap(({ objects }) => objects)) staged.cluster.apply(object);
    await expectFlow(staged);

    const { daemon } = staged;
    const faults = [
      ...daemon.fleet().holds.flatMap((hold) => hold.faults),
      ...daemon.notes('warning').map(({ warning }) => warning),
    ];
    const { compiler } = daemon.core.fleets[0];
    const refusedInStatus = [...compiler.store.objects()].map(keyOf).filter((key) => {
      const { verdict, hold } = compiler.finding(key);
      return (
        !hold && /"(Accepted","status":"False|Conflicted","status":"True)/.test(JSON.stringify(verdict?.status ?? {}))
      );
    });
    // Whether a router can match such headers depends on the flavor; where not, the route's own status says so.
    const blamed = new Set(
      [...faults.map(({ culprit }) => culprit), ...refusedInStatus].filter((key) => !key.endsWith('/odd-headers')),
    );
    const isValidHere = (key: string) => flavor === 'traditional' && /-(lookahead|backreference)$/.test(key);
    const culprits = CAUSES.flatMap((cause) => cause.blamed).filter((key) => !isValidHere(key));
    expect([...blamed].sort()).toEqual(culprits.sort());
    expect(daemon.notes('bisecting')).toEqual([]);
    expect(daemon.notes('push-rejected').length).toBeLessThanOrEqual(3);
  });
});

it('an object that Kong refused for a clash is tried again when the other party is edited', async () => {
  const ofRoute = (name: string) => plugin('limit', 'rate-limiting', { config: { minute: 500 }, instance_name: name });
  const global = (name: string) => clusterPlugin('origins', 'cors', { instance_name: name }, true);
  const { cluster, daemon } = await stage({ objects: [ofRoute('taken'), route('shop', { plugins: 'limit' })] });
  const { successful } = daemon.core.diagnostics('default');
  const taken = /taken[^"]*/.exec(JSON.stringify(successful))![0];

  cluster.apply(global(taken));
  await until('the blame', () => culprits(daemon).length > 0);
  await settled(daemon);
  const [blamed] = culprits(daemon);
  cluster.apply(blamed === 'KongPlugin/default/limit' ? global('free') : ofRoute('free'));
  await expectHolds(daemon, {});
});
