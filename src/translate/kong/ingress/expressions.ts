import type { SealedObject } from '../../../model/sealed.ts';
import { anyOf, compare, hostTerm, pathTerm, valueTerm } from '../expressions.ts';
import type { IngressScope, PathPiece } from './pieces.ts';

export function expressionFields(scope: IngressScope, pieces: readonly PathPiece[], priority: number): SealedObject {
  const { hosts, methods = [], headers } = scope;
  const choices = [
    hosts.map((host) => (host.endsWith('*') ? compare('lower(http.host)', '^=', host.slice(0, -1)) : hostTerm(host))),
    pieces.map(({ path }) => pathTerm(path)),
    methods.map((method) => compare('http.method', '==', method)),
    ...headers.map(({ name, values }) => values.map((value) => valueTerm('headers', { name, ...value }))),
  ];
  return { expression: choices.flatMap((terms) => (terms.length > 0 ? [anyOf(terms)] : [])).join(' && '), priority };
}
