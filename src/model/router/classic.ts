import { splitHostPort } from '../hosts.ts';
import { capture, headerValues, type Matcher, type Route } from './match.ts';
import { compileRegex } from './regex.ts';

export const isRegexPath = (path: string): boolean => path.startsWith('~');

function wildcardTest(pattern: string): (name: string) => boolean {
  const fixed = pattern.replace('*', '');
  if (pattern.startsWith('*')) return (name) => name.endsWith(fixed);
  if (pattern.endsWith('*')) return (name) => name.startsWith(fixed);
  return (name) => name === pattern;
}

export function hostMatcher(pattern: string, traditional: boolean): Matcher {
  const { host, port } = splitHostPort(pattern);
  const test = wildcardTest(host);
  return (request) => {
    const defaultPort = !traditional ? request.serverPort : request.protocol === 'https' ? 443 : 80;
    return test(request.host) && (port === undefined || port === (request.hostPort ?? defaultPort));
  };
}

export function pathMatcher(path: string, traditional: boolean): Matcher {
  // Only the traditional router anchors every branch of a top-level `|`.
  const anchored = traditional ? `^(?:${path.slice(1)})` : `^${path.slice(1)}`;
  const regex = isRegexPath(path) ? compileRegex(anchored, 'pcre') : undefined;
  return (request, found) => {
    found.prefix = regex ? capture(regex, request.path, found) : request.path.startsWith(path) ? path : undefined;
    return found.prefix !== undefined;
  };
}

/** Values are compared in lower case. The newer routers lower the pattern too, which turns `\D` into `\d`. */
function headerMatcher(name: string, wanted: readonly string[], traditional: boolean): Matcher {
  const field = traditional ? name.toLowerCase() : name.toLowerCase().replaceAll('-', '_');
  const tests = wanted.map((text): ((value: string) => boolean) => {
    const lowered = text.toLowerCase();
    if (!text.startsWith('~*') || (traditional && wanted.length > 1)) return (value) => value === lowered;
    try {
      const regex = compileRegex((traditional ? text : lowered).slice(2), 'pcre');
      return (value) => regex.test(value);
    } catch {
      // Only `traditional` gets this far: it never checks a header's pattern.
      return () => false;
    }
  });
  return (request) => {
    const values = traditional ? (request.headers.get(field) ?? []) : headerValues(request, field);
    return values.some((value) => tests.some((test) => test(value.toLowerCase())));
  };
}

function sniMatcher(pattern: string): Matcher {
  const test = wildcardTest(pattern.replace(/\.$/, ''));
  return ({ protocol, sni }) => protocol === 'http' || (sni !== undefined && test(sni));
}

/** Matches a route given by hosts, paths, methods, headers, SNIs and ports: every kind it has, by any one value. */
export function classicMatcher(route: Route, traditional: boolean): Matcher {
  const { hosts = [], methods = [], snis = [], paths = [], headers = {}, destinations = [] } = route;
  const kinds = [
    hosts.map((host) => hostMatcher(host, traditional)),
    methods.map(
      (method): Matcher =>
        (request) =>
          request.method === method,
    ),
    snis.map(sniMatcher),
    destinations.map(
      ({ port }): Matcher =>
        ({ serverPort }) =>
          serverPort === port,
    ),
    ...Object.entries(headers).map(([name, values]) => [headerMatcher(name, values, traditional)]),
    paths.map((path) => pathMatcher(path, traditional)),
  ].filter((options) => options.length > 0);
  return (request, found) => kinds.every((options) => options.some((option) => option(request, found)));
}

/** Which kinds of criteria a route uses, in the traditional router's order of importance. */
export function criteria({ hosts, headers, paths, methods, snis }: Route): boolean[] {
  return [hosts, headers, paths, methods, snis].map((values) => Object.keys(values ?? {}).length > 0);
}

export const criteriaCount = (route: Route): number => criteria(route).filter(Boolean).length;
export const headerCount = ({ headers = {} }: Route): number => Object.keys(headers).length;
export const hasOnlyPlainHosts = ({ hosts }: Route): boolean => hosts?.every((host) => !host.includes('*')) ?? false;
