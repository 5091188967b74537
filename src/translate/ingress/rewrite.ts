import type { Ingress } from '../../model/objects/index.ts';
import type { AnnotationReader } from '../annotations/reader.ts';
import type { PathTemplate } from '../../model/routing-model.ts';

const PIECE = /\$(\d{1,3})(?!\d)|(?:\\\$|[^$\\\p{Cc}])+/guy;

/** `konghq.com/rewrite`, in which `$1` is a group of the path's pattern and `\$` a dollar sign. */
export function readRewrite(ingress: Ingress, reader: AnnotationReader, allowed: boolean): PathTemplate | undefined {
  const text = ingress.annotations['konghq.com/rewrite'];
  if (text === undefined) return undefined;
  const pieces = [...text.matchAll(PIECE)];
  if (!allowed) reader.report('rewrite', 'needs the feature gate RewriteURIs');
  else if (pieces.map(([piece]) => piece).join('') !== text) {
    reader.report('rewrite', 'a "$" must come before the number of a group, or be written "\\$"');
  }
  return pieces.map(([piece, group]) => (group === undefined ? piece.replaceAll('\\', '') : Number(group)));
}
