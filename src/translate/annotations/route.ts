import { isStreamKind } from '../../model/kinds.ts';
import type { ClusterObject } from '../../model/objects/index.ts';
import type { Fault } from '../../model/overlay.ts';
import { hostnameProblem } from '../hostnames.ts';
import { MAX_LIST_ITEMS } from '../origin.ts';
import { InvalidRule, unlessInvalid } from '../routes/invalid.ts';
import { headerValue } from '../routes/matches.ts';
import type { Criteria, HeaderChoice, RouteOptions } from '../../model/routing-model.ts';
import { definedFields } from '../values.ts';
import { ignoredAnnotations } from './known.ts';
import { AnnotationReader, KONG_PREFIX } from './reader.ts';

/** What the annotations of an Ingress, HTTPRoute or GRPCRoute ask for. */
export interface RouteAnnotations {
  readonly options: RouteOptions;
  /** Without malformed values. Absent when that leaves an annotation empty, so that no request can match. */
  readonly criteria?: Criteria;
  /** Set when an annotation that narrows matches is malformed: the same, without it. Guarded matches close on these. */
  readonly wider?: { readonly options: RouteOptions; readonly criteria: Criteria };
  /** Faults in annotations that restrict requests. Ignoring one would let in more than was asked for. */
  readonly faults: readonly Fault[];
  /** Faults in the other annotations, whose defaults then apply. */
  readonly warnings: readonly Fault[];
}

const PROTOCOLS = ['http', 'https', 'grpc', 'grpcs', 'ws', 'wss'];
const REDIRECT_STATUSES = [301, 302, 307, 308, 426];
const FORCE_TLS = 'ingress.kubernetes.io/force-ssl-redirect';
const HEADERS = `${KONG_PREFIX}headers.`;
const REGEX_MARK = '~*';
const MAX_INTEGER = 2 ** 31 - 1;

const isPlain = (protocol: string): boolean => /^(http|grpc|ws)$/.test(protocol);

function serverName(item: string): string | undefined {
  const name = item.toLowerCase();
  return name.startsWith('*') || hostnameProblem(name) ? undefined : name;
}

/** Kong also accepts a trailing wildcard. Gateway API does not, so only an Ingress may use one. */
function hostAlias({ kind }: ClusterObject, item: string): string | undefined {
  const name = item.toLowerCase();
  if (kind === 'Ingress' && name.endsWith('.*')) return serverName(name.slice(0, -2)) && name;
  return hostnameProblem(name) ? undefined : name;
}

export function hostAliasesOf(object: ClusterObject, reader = new AnnotationReader(object)): string[] {
  if (isStreamKind(object.kind)) return [];
  const valid = reader.list('host-aliases', 'a host name', (item) => hostAlias(object, item)) ?? [];
  // Take each host name even if commas are missing, or its requests would go to a route without the plugins.
  const words = reader.text('plugins') ? (reader.text('host-aliases')?.split(/[\s,;]+/) ?? []) : [];
  return [
    ...new Set([...valid, ...words.flatMap((word) => (word.includes('.') && hostAlias(object, word)) || [])]),
  ].slice(0, MAX_LIST_ITEMS);
}

function readHeader(reader: AnnotationReader, annotation: string, separator: string): HeaderChoice {
  const name = annotation.slice(HEADERS.length).toLowerCase();
  if (name === 'host' || !/^[\w-]+$/.test(name)) {
    reader.report(annotation, 'must name a header other than Host, in letters, digits, "-" and "_"');
    return { name, values: [] };
  }
  const items = (reader.text(annotation) ?? '').split(separator).flatMap((item) => item.trim() || []);
  if (items.length === 0) reader.report(annotation, 'lists no value');
  const values = [...new Set(items)].flatMap((item) => {
    const regex = item.startsWith(REGEX_MARK);
    const text = regex ? item.slice(REGEX_MARK.length) : item;
    const report = (error: InvalidRule): void => reader.report(annotation, error.message);
    return unlessInvalid(() => ({ value: headerValue(annotation, text, regex), regex }), report) ?? [];
  });
  return { name, values };
}

function readHeaders(object: ClusterObject, reader: AnnotationReader): HeaderChoice[] {
  const separator = reader.text('headers-separator') ?? ',';
  const headers = new Map<string, HeaderChoice>();
  for (const annotation of Object.keys(object.annotations)) {
    if (!annotation.startsWith(HEADERS) || !reader.text(annotation)) continue;
    const header = readHeader(reader, annotation, separator);
    if (headers.has(header.name)) reader.report(annotation, 'another annotation names the same header');
    headers.set(header.name, header);
  }
  return [...headers.values()];
}

/** A Kong route is for HTTP or for gRPC. An explicit list wins over the forced redirect. */
function readProtocols(
  object: ClusterObject,
  strict: AnnotationReader,
  lenient: AnnotationReader,
): string[] | undefined {
  const forced = strict.flag(FORCE_TLS);
  const listed = strict.list('protocols', `one of ${PROTOCOLS.join(', ')}`, (item) =>
    PROTOCOLS.find((known) => known === item),
  );
  const isGrpc = (protocol: string): boolean => protocol.startsWith('grpc');
  const grpc = object.kind === 'Ingress' ? (listed?.every(isGrpc) ?? false) : object.kind === 'GRPCRoute';
  if (!listed?.length) return forced ? [object.kind === 'GRPCRoute' ? 'grpcs' : 'https'] : undefined;

  const fitting = listed.filter((protocol) => isGrpc(protocol) === grpc);
  if (fitting.length < listed.length) {
    const reader = fitting.length > 0 ? lenient : strict;
    reader.report('protocols', `${grpc ? 'a gRPC route takes only' : 'an HTTP route cannot take'} grpc and grpcs`);
  }
  if (forced && fitting.some(isPlain))
    lenient.report(FORCE_TLS, 'has no effect, as konghq.com/protocols allows plain requests');
  return fitting.length > 0 ? fitting.sort() : undefined;
}

function withoutMalformed(
  object: ClusterObject,
  strict: AnnotationReader,
  { protocols, snis, ...options }: RouteOptions,
  { methods, headers, ...criteria }: Criteria,
): NonNullable<RouteAnnotations['wider']> {
  const sound = <T>(name: string, value: T): T | undefined => (strict.isMalformed(name) ? undefined : value);
  const malformed = Object.keys(object.annotations).filter((key) => key.startsWith(HEADERS) && strict.isMalformed(key));
  const leftOut = new Set(malformed.map((key) => key.slice(HEADERS.length).toLowerCase()));
  return {
    options: { ...options, ...definedFields({ protocols: sound('protocols', protocols), snis: sound('snis', snis) }) },
    criteria: {
      ...criteria,
      ...definedFields({ methods: sound('methods', methods) }),
      headers: headers.filter(({ name }) => !leftOut.has(name)),
      written: { methods: !!methods, snis: !!strict.text('snis'), headers: headers.map(({ name }) => name) },
    },
  };
}

export function readRouteAnnotations(object: ClusterObject): RouteAnnotations {
  if (isStreamKind(object.kind)) {
    return {
      options: {},
      criteria: { headers: [], hostAliases: [] },
      faults: [],
      warnings: ignoredAnnotations(object),
    };
  }
  const [strict, lenient] = [new AnnotationReader(object), new AnnotationReader(object)];
  const protocols = readProtocols(object, strict, lenient);
  const forced = new AnnotationReader(object).flag(FORCE_TLS);
  const options = definedFields({
    stripPath: lenient.flag('strip-path'),
    preserveHost: lenient.flag('preserve-host'),
    requestBuffering: lenient.flag('request-buffering'),
    responseBuffering: lenient.flag('response-buffering'),
    pathHandling: lenient.oneOf('path-handling', ['v0', 'v1'] as const),
    httpsRedirectStatus: lenient.oneOf('https-redirect-status-code', REDIRECT_STATUSES) ?? (forced ? 302 : undefined),
    protocols,
    snis: strict.list('snis', 'a host name without a wildcard', serverName),
  });
  const criteria = {
    ...definedFields({
      methods: strict.list('methods', 'a method', (item) => (/^[a-z]+$/i.test(item) ? item.toUpperCase() : undefined)),
      regexPriority: lenient.whole('regex-priority', -MAX_INTEGER, MAX_INTEGER) || undefined,
    }),
    headers: readHeaders(object, strict),
    hostAliases: hostAliasesOf(object, lenient),
  };

  if (object.kind === 'GRPCRoute' || protocols?.[0]?.startsWith('grpc')) {
    if (options.stripPath) lenient.report('strip-path', 'has no effect on gRPC');
    if (criteria.methods) lenient.report('methods', 'has no effect on gRPC');
    delete options.stripPath;
    delete criteria.methods;
  }
  if (options.snis && protocols?.every(isPlain)) {
    strict.report('snis', 'needs a protocol with TLS in konghq.com/protocols');
    delete options.snis;
  }
  const choices = [criteria.methods, options.snis, ...criteria.headers.map(({ values }) => values)];
  return {
    options,
    ...(choices.every((values) => values?.length !== 0) && { criteria }),
    ...(strict.faults.length > 0 && { wider: withoutMalformed(object, strict, options, criteria) }),
    faults: strict.faults,
    warnings: [...lenient.faults, ...ignoredAnnotations(object)],
  };
}
