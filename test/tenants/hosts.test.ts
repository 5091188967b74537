import { describe, expect, it } from 'vitest';
import type { RawObject } from '../../src/model/ports/cluster.ts';
import { makeCertificate } from '../support/certificates.ts';
import { annotated, ingress, route, rule, tlsSecret } from '../support/manifests.ts';
import { FLAVORS, gatewayWith, Platform, reserving } from './platform.ts';

const RESERVED = reserving('red', 'shop.test');
const OWN = route('red/shop', { hostnames: ['shop.test'] });
const CHALLENGE = '/.well-known/acme-challenge/token';
const FROM_ALL = { namespaces: { from: 'All' } };

const onHosts = (reference: string, ...hostnames: string[]) => route(reference, { hostnames, path: '/' });
const aliased = (aliases: string) =>
  ingress('blue/grab', { host: 'blue.test', paths: { '/': 'web' }, annotations: { 'host-aliases': aliases } });
const solver = (namespace: string, host?: string) =>
  ingress(`${namespace}/solver`, { host, paths: { [`ImplementationSpecific ${CHALLENGE}`]: 'web' } });
const routeSolver = (namespace: string, hostnames?: string[]) =>
  route(`${namespace}/solver`, { hostnames, rules: [rule({ match: { path: { type: 'Exact', value: CHALLENGE } } })] });

describe.each(FLAVORS)('a reserved host under %s', (flavor) => {
  const platformWith = (...objects: RawObject[]) => new Platform([RESERVED, OWN, ...objects], { flavor });

  it.each([
    ['an HTTPRoute', route('blue/grab', { hostnames: ['shop.test'], path: '/shop/pay' })],
    [
      'a GRPCRoute',
      route('blue/grab', {
        kind: 'GRPCRoute',
        hostnames: ['shop.test'],
        rules: [{ backendRefs: [{ name: 'web', port: 80 }] }],
      }),
    ],
    ['an Ingress', ingress('blue/grab', { host: 'shop.test', paths: { '/shop/pay': 'web', '/': 'web' } })],
    ['an alias', aliased('shop.test')],
  ])('is refused to %s of another namespace, with the way to share it', (_, object) => {
    const platform = platformWith(object);
    expect(platform.answers('shop.test/shop/pay', 'shop.test/other')).toEqual(['red/shop', 404]);
    expect(platform.told(`${object.kind as 'Ingress'}/blue/grab`)).toMatch(
      /shop\.test is reserved.*lockstep\.internal\/hostnames/,
    );
    expect(platform.told('HTTPRoute/red/shop')).toBe('');
  });

  it.each([
    ['a wildcard', onHosts('blue/grab', '*.test')],
    ['no hostname', route('blue/grab', { path: '/' })],
    [
      'no hostname and a longer path',
      route('blue/grab', { rules: [rule({ path: '/shop/pay' }), rule({ path: '/other' })] }),
    ],
    ['no hostname and a regex', route('blue/grab', { path: '~/.*' })],
    ['no hostname and a method', route('blue/grab', { path: '/', match: { method: 'GET' } })],
    ['a wildcard Ingress', ingress('blue/grab', { host: '*.test', paths: { '/': 'web' } })],
    [
      'an Ingress with methods',
      ingress('blue/grab', { host: '*.test', paths: { '/': 'web' }, annotations: { methods: 'GET' } }),
    ],
    ['a default backend', ingress('blue/grab', { paths: {}, defaultBackend: 'web' })],
    ['an alias in capitals', aliased('SHOP.test')],
    ['an alias with a port', aliased('shop.test:80')],
    ['an alias with a final dot', aliased('shop.test.')],
    ['an alias that ends in a wildcard', aliased('shop.*')],
    ["an HTTPRoute's alias", annotated(onHosts('blue/grab', 'blue.test'), { 'konghq.com/host-aliases': 'shop.test' })],
    ['a challenge', solver('blue', 'shop.test')],
    ['a challenge with no host', solver('blue')],
    ['a challenge with a wildcard', solver('blue', '*.test')],
    ["an HTTPRoute's challenge with no host", routeSolver('blue')],
    ["an HTTPRoute's challenge with a wildcard", routeSolver('blue', ['*.test'])],
  ])('gives no request to a stranger with %s', (_, object) => {
    const answers = platformWith(object).answers('shop.test/shop/pay', 'shop.test/other', `shop.test${CHALLENGE}`);
    expect(answers).toEqual(['red/shop', 404, 404]);
  });

  it('leaves a stranger its other hosts', () => {
    const platform = platformWith(onHosts('blue/both', 'shop.test', 'blue.test'), onHosts('green/wide', '*.test'));
    expect(platform.answers('shop.test/', 'blue.test/', 'any.test/')).toEqual([404, 'blue/both', 'green/wide']);
    expect(platform.told('HTTPRoute/blue/both')).toContain('shop.test is reserved');
  });

  it("is reached by its holder's wildcard, and not by a stranger's", () => {
    const platform = platformWith(route('red/wide', { hostnames: ['*.test'] }), onHosts('blue/grab', '*.test'));
    expect(platform.answers('shop.test/wide', 'shop.test/other')).toEqual(['red/wide', 404]);
  });

  it.each([
    ["its holder's Ingress", solver('red', 'shop.test'), 'red/solver'],
    ["its holder's HTTPRoute", routeSolver('red', ['shop.test']), 'red/solver'],
    ["its holder's Ingress with no host", solver('red'), 'red/solver'],
    ["the platform's Ingress", solver('kong', 'shop.test'), 'kong/solver'],
  ])('has its challenge answered by %s', (_, object, expected) => {
    expect(platformWith(object).answers(`shop.test${CHALLENGE}`)).toEqual([expected]);
  });
});

describe('the annotation', () => {
  /** The namespaces whose route for the host is served. */
  function usersOf(host: string, ...namespaces: RawObject[]): string[] {
    const all = ['red', 'blue', 'green', 'kong'];
    const platform = new Platform([...namespaces, ...all.map((one) => route(`${one}/${one}`, { hostnames: [host] }))]);
    const answers = platform.answers(...all.map((one) => `${host}/${one}`));
    return all.filter((one) => answers.includes(`${one}/${one}`));
  }

  it.each([
    'other.test,shop.test',
    ' other.test , shop.test, ',
    'other.test shop.test',
    'other.test\nshop.test\n',
    '- other.test\n- shop.test\n',
    '["other.test", "shop.test"]',
    'Shop.TEST',
    'shop.test.',
    '*.test',
    '*',
  ])('reserves a host as %j', (text) => {
    expect(usersOf('shop.test', reserving('red', text))).toEqual(['red', 'kong']);
  });

  it.each(['', 'www.shop.test', '*.shop.test', 'hop.test'])('does not as %j', (text) => {
    expect(usersOf('shop.test', reserving('red', text))).toHaveLength(4);
  });

  it('reserves every depth below a wildcard', () => {
    expect(usersOf('a.b.shop.test', reserving('red', '*.shop.test'))).toEqual(['red', 'kong']);
  });

  it('lets several namespaces share a host', () => {
    expect(usersOf('shop.test', RESERVED, reserving('blue', 'shop.test'))).toEqual(['red', 'blue', 'kong']);
  });

  it("hands one host out of another namespace's wildcard", () => {
    expect(usersOf('shop.test', RESERVED, reserving('blue', '*.test'))).toEqual(['red', 'kong']);
  });

  it('tells of a name that is none, and reserves the rest', () => {
    const namespace = reserving('red', 'https://other.test, shop.test');
    expect(new Platform([namespace]).told('Namespace//red')).toContain('https://other.test');
    expect(usersOf('shop.test', namespace)).toEqual(['red', 'kong']);
  });

  it.each([
    ['an HTTPRoute', onHosts('blue/early', 'shop.test')],
    ['an Ingress', ingress('blue/early', { host: 'shop.test', paths: { '/': 'web' } })],
  ])('takes the host from %s that had it, and gives it back', (_, early) => {
    const platform = new Platform([early]);
    expect(platform.apply(RESERVED).answers('shop.test/')).toEqual([404]);
    expect(platform.apply(reserving('red', '')).answers('shop.test/')).toEqual(['blue/early']);
  });

  it('binds nobody when all are trusted', () => {
    const platform = new Platform([RESERVED, onHosts('blue/grab', 'shop.test')], { trustedNamespaces: undefined });
    expect(platform.answers('shop.test/')).toEqual(['blue/grab']);
  });

  it.each([
    ['red', 'shop.test', 1],
    ['blue', 'blue.test', 1],
    ['blue', 'shop.test', 0],
    ['blue', '*.test', 0],
  ])('gives a TLSRoute of %s for %s %i Kong routes', (namespace, host, count) => {
    const passing = { port: 8899, protocol: 'TLS', tls: { mode: 'Passthrough' }, allowedRoutes: FROM_ALL };
    const rules = [{ backendRefs: [{ name: 'web', port: 80 }] }];
    const tls = route(`${namespace}/tls`, { kind: 'TLSRoute', parent: 'kong/tls', hostnames: [host], rules });
    expect(new Platform([RESERVED, gatewayWith('kong/tls', [passing]), tls]).bodies('routes')).toHaveLength(count);
  });
});

describe("a reserved host's certificate", async () => {
  const pairs = {
    red: await makeCertificate({ names: ['shop.test'] }),
    blue: await makeCertificate({ names: ['shop.test'] }),
  };
  const secrets = Object.entries(pairs).map(([namespace, pair]) => tlsSecret(`${namespace}/tls`, pair));
  const byIngress = (namespace: string) => ingress(`${namespace}/site`, { host: 'shop.test', tls: 'tls' });
  const byListener = (namespace: string, hostname = 'shop.test') =>
    gatewayWith(`${namespace}/site`, [
      { port: 443, protocol: 'HTTPS', hostname, tls: { certificateRefs: [{ name: 'tls' }] } },
    ]);

  function shownFor(platform: Platform): string | undefined {
    const id = platform.bodies('snis').find(({ name }) => name === 'shop.test')?.['certificate'];
    const shown = platform.bodies('certificates').find((one) => one['id'] === id)?.['cert'];
    return Object.entries(pairs).find(([, { cert }]) => cert.trim() === String(shown).trim())?.[0];
  }

  it.each([
    ['an Ingress', byIngress],
    ['a listener', byListener],
  ])("is its holder's, though a stranger's is older and comes by %s", (_, claim) => {
    const platform = new Platform([...secrets, claim('blue')]);
    expect(shownFor(platform)).toBe('blue');
    expect(shownFor(platform.apply(RESERVED))).toBeUndefined();
    expect(platform.told(`${claim('blue').kind as 'Ingress'}/blue/site`)).toContain('shop.test is reserved');
    expect(shownFor(platform.apply(claim('red')))).toBe('red');
  });

  it("is not a stranger's for a reserved wildcard either", () => {
    const platform = new Platform([...secrets, reserving('red', '*.test'), byListener('blue', '*.test')]);
    expect(platform.bodies('snis')).toEqual([]);
  });
});

describe('a listener with a hostname', () => {
  const only = (name: string) => ({
    namespaces: { from: 'Selector', selector: { matchLabels: { 'kubernetes.io/metadata.name': name } } },
  });
  const namespaces = ['red', 'blue'].map((name) => ({
    apiVersion: 'v1',
    kind: 'Namespace',
    metadata: { name, labels: { 'kubernetes.io/metadata.name': name } },
  }));
  const platformWith = (listener: object, ...objects: RawObject[]) =>
    new Platform([...namespaces, gatewayWith('kong/door', [listener]), ...objects]);
  const ingresses = ['red', 'blue', 'kong'].map((one) => ingress(`${one}/${one}`, { host: 'shop.test' }));
  const FOR_RED = { hostname: 'shop.test', allowedRoutes: only('red') };

  it.each([
    ['one namespace', FOR_RED, ['red/red', 404]],
    ['one namespace under a wildcard', { hostname: '*.test', allowedRoutes: only('blue') }, [404, 'blue/blue']],
    ['its own namespace, by default', { hostname: 'shop.test' }, [404, 404]],
    ['all', { hostname: 'shop.test', allowedRoutes: FROM_ALL }, ['red/red', 'blue/blue']],
    ['nobody, on another host', { hostname: 'other.test' }, ['red/red', 'blue/blue']],
    ['nobody, but names no host', {}, ['red/red', 'blue/blue']],
  ])('holds Ingresses to it when it admits %s', (_, listener, expected) => {
    const answers = platformWith(listener, ...ingresses).answers('shop.test/red', 'shop.test/blue', 'shop.test/kong');
    expect(answers).toEqual([...expected, 'kong/kong']);
  });

  it('tells the Ingress what would admit it', () => {
    expect(platformWith(FOR_RED, ...ingresses).told('Ingress/blue/blue')).toMatch(
      /allowedRoutes.*--trusted-namespaces/,
    );
  });

  it.each([
    ['a wildcard', ingress('blue/blue', { host: '*.test' })],
    ['no host', ingress('blue/blue')],
    ['an alias', aliased('shop.test')],
  ])('keeps out an Ingress with %s', (_, object) => {
    expect(platformWith(FOR_RED, object).answers('shop.test/blue', 'blue.test/blue')).toEqual([
      404,
      expect.stringMatching(/^blue\//),
    ]);
  });

  it("is not undone by a listener of the stranger's own", () => {
    const own = gatewayWith('blue/door', [{ hostname: 'shop.test' }]);
    const platform = platformWith(FOR_RED, reserving('red', 'shop.test'), own, ...ingresses);
    expect(platform.answers('shop.test/red', 'shop.test/blue')).toEqual(['red/red', 404]);
  });

  it("lets in the challenge for its Gateway's certificate, wherever cert-manager puts it", () => {
    expect(platformWith(FOR_RED, solver('blue', 'shop.test')).answers(`shop.test${CHALLENGE}`)).toEqual([
      'blue/solver',
    ]);
  });
});
