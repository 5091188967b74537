import { movedDown } from './plain-values.ts';
import { yamlDocuments, type YamlDocument } from './yaml-documents.ts';

/** In YAML such a line starts a document, whatever came before it. */
const DOCUMENT_START = /(?<=\n)(?=---[ \t\r\n])/;
/** A directive belongs to the document after it, and the limit on aliases is for a whole file. */
const DIRECTIVE_OR_ANCHOR = /^\uFEFF*%|(?:^|[\s[{,:?])&/m;

/** Parses each document once, for a reader of two versions of the same files, where most documents are alike. */
export class DocumentCache {
  readonly #byText = new Map<string, { firstLine: number; documents: readonly YamlDocument[] }>();

  *documentsIn(source: string): Generator<YamlDocument> {
    let firstLine = 1;
    for (const text of DIRECTIVE_OR_ANCHOR.test(source) ? [source] : source.split(DOCUMENT_START)) {
      const known = this.#byText.get(text) ?? { firstLine, documents: [...yamlDocuments(text, firstLine)] };
      this.#byText.set(text, known);
      const by = firstLine - known.firstLine;
      for (const { value, line, repeatedKeyLine } of known.documents)
        yield {
          value: movedDown(value, by),
          line: line + by,
          repeatedKeyLine: repeatedKeyLine && repeatedKeyLine + by,
        };
      firstLine += text.match(/\r\n?|\n/g)?.length ?? 0;
    }
  }
}
