import { Composer, Lexer, LineCounter, Parser, type CST, type ErrorCode, type ScalarTag } from 'yaml';
import { PlainValues } from './plain-values.ts';
import { LIMITS, UnusableFileError } from './problem.ts';

export interface YamlDocument {
  readonly value: unknown;
  readonly line: number;
  /** The first line on which a key is given again with another value. */
  readonly repeatedKeyLine: number | undefined;
}

function scalar(name: string, test: RegExp, resolve: (text: string) => unknown): ScalarTag {
  return { tag: `tag:yaml.org,2002:${name}`, default: true, test, resolve };
}

/** Where kubectl departs from YAML 1.2. A manifest has to mean here what it means in a cluster. */
const KUBECTL_SCALARS: ScalarTag[] = [
  scalar('bool', /^(y|Y|yes|Yes|YES|on|On|ON)$/, () => true),
  scalar('bool', /^(n|N|no|No|NO|off|Off|OFF)$/, () => false),
  scalar('int', /^[-+]?0[0-7]+$/, (text) => Number.parseInt(text, 8)),
  scalar('int', /^[-+]?[1-9]\d*_[\d_]*$/, (text) => Number(text.replaceAll('_', ''))),
  { tag: 'tag:yaml.org,2002:binary', resolve: (text) => Buffer.from(text, 'base64').toString() },
];

/** The parser's own messages can quote the file. */
const CAUSES: Partial<Record<ErrorCode, string>> = {
  BAD_DQ_ESCAPE: 'a backslash in double quotes starts no known escape',
  BAD_INDENT: 'the indentation is wrong, or a bracket is not closed',
  BAD_SCALAR_START: 'a value that starts with this character needs quotes',
  BLOCK_AS_IMPLICIT_KEY: 'the indentation is wrong, or a value with ": " needs quotes',
  MISSING_CHAR: 'a quote, bracket, colon, comma or space is missing',
  MULTILINE_IMPLICIT_KEY: 'a key has no colon after it',
  TAB_AS_INDENT: 'tabs cannot indent',
};

/** JSON is read as the YAML that it is, which gives it line numbers too. */
export function* yamlDocuments(source: string, firstLine = 1): Generator<YamlDocument> {
  // Files joined with `cat` keep each one's byte-order mark, which the parser would take for part of a key.
  const text = source.replaceAll(/\r\n?/g, '\n').replaceAll(/^\uFEFF+/gm, '');
  const lines = new LineCounter();
  const lineAt = (offset: number) => firstLine - 1 + lines.linePos(Math.min(offset, text.length - 1)).line;
  const composer = new Composer({
    schema: 'core',
    customTags: (tags) => [...KUBECTL_SCALARS, ...tags],
    resolveKnownTags: false,
    merge: false,
    // The library's check takes quadratic time.
    uniqueKeys: false,
  });
  const values = new PlainValues(lineAt);
  // Forced, so that an error outside any document has one to belong to.
  for (const { contents, errors } of composer.compose(tokensOf(text, lines, lineAt), true, text.length)) {
    const [error] = errors;
    if (error) {
      const foreign = /^\s*(\/\/|```)/.exec(text.slice(error.pos[0]))?.[1];
      const cause = foreign
        ? `a line cannot start with ${foreign}`
        : (CAUSES[error.code] ?? error.code.toLowerCase().replaceAll('_', ' '));
      throw new UnusableFileError(`is not valid YAML or JSON: ${cause}`, lineAt(error.pos[0]));
    }
    if (contents) yield { ...values.ofDocument(contents), line: lineAt(contents.range[0]) };
  }
}

/** Stops at the first sign of trouble, where the library would read on to the end. */
function* tokensOf(text: string, lines: LineCounter, lineAt: (offset: number) => number): Generator<CST.Token> {
  const parser = new Parser(lines.addNewLine);
  lines.addNewLine(0);
  for (const lexeme of new Lexer().lex(text)) {
    for (const token of parser.next(lexeme)) {
      yield token;
      if (token.type === 'error') return yield* parser.end();
    }
    // The stack also holds the document and a scalar.
    if (parser.stack.length > LIMITS.depth + 2)
      throw new UnusableFileError(`is nested more than ${LIMITS.depth} deep`, lineAt(parser.offset));
  }
  yield* parser.end();
}
