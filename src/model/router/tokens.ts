/** A cursor over source text, for Kong's expressions and templates. */
export class Tokens {
  readonly #tokens: string[];
  #position = 0;

  /** `pattern` is global, and matches any other visible character as a token of its own. */
  constructor(source: string, pattern: RegExp) {
    this.#tokens = source.match(pattern) ?? [];
  }

  peek(): string {
    return this.#tokens[this.#position] ?? '';
  }

  take(): string {
    return this.#tokens[this.#position++] ?? '';
  }

  accept(token: string): boolean {
    const found = this.peek() === token;
    if (found) this.#position++;
    return found;
  }

  /** The empty token is the end of the source. */
  expect(token: string): void {
    if (!this.accept(token)) throw new Error(`expected ${token || 'the end'}, found ${this.peek() || 'the end'}`);
  }

  /** One or more items with `separator` between them. */
  separated<T>(separator: string, item: () => T): [T, ...T[]] {
    const items: [T, ...T[]] = [item()];
    while (this.accept(separator)) items.push(item());
    return items;
  }
}
