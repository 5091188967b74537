import { forEachSealed, isSealed, type Json, type Unsealer } from '../../model/sealed.ts';
import { fieldsOf } from './loose-json.ts';

export const REDACTED = '[redacted]';

/** A run this long that a message shares with a secret is taken to be a quotation. */
const WINDOW = 6;
/** A shorter secret is hidden only where it stands as a value. Otherwise a secret `a` would hide every letter a. */
const SHORTEST_WORD = 3;
const LONGEST_MESSAGE = 1000;

/** How Kong's own messages start. These words come from its source or a schema, whatever the secrets are. */
const STOCK_WORDING = new RegExp(
  `^(${[
    'expected (an? (valid )?(number|integer|string|boolean|record|array|set|map|function|UUID)$|one of: [\\w, .-]*$)',
    '(required field missing|unknown field|missing primary key|value must be null)$',
    'value (should be between -?\\d+ and|must be greater than) -?\\d+$',
    'length must be (at least |at most )?\\d+$',
    "(at least|only|exactly) one of these fields must be non-empty: [\\w'., ]*$",
    "uniqueness violation: '\\w+' entity with [\\w ]+? set to",
    'invalid (value|reference|regex|hostname|certificate|key)\\b',
    'certificate (does not match key|expired, "Not After" time is in the past)$',
    'certificate does not appear to be a CA because it is missing the "CA" basic constraint$',
    "plugin '[\\w-]+' not enabled; add it to the 'plugins' configuration property$",
    'error parsing (pre|post)-function',
  ].join('|')})`,
);

const WORD = /[\p{L}\p{N}]+/gu;
const HAS_WORD = /[\p{L}\p{N}]/u;
/** Lua quotes the start of the source and the token it stopped at, both cut short and unescaped. */
const LUA_QUOTATION = /(?<=\[string ").*(?="\]:\d+:)|(?<= near ')(?!<eof>).*(?=')/gs;
const QUOTED = /(?<=').*?(?=(\.\.\.)?')|(?<=").*?(?=(\.\.\.)?")/gs;
/** Always hidden, even when Kong does not say whose credential it is. */
const DUPLICATE_CREDENTIAL = /('(?:\w+_credentials|jwt_secrets)' entity with \w+ set to ').*(?=' already declared)/s;
const PEM_ARMOUR = /-----(BEGIN|END) [A-Z ]+-----/g;

/** Every string, number and key. */
function textsIn(value: Json): string[] {
  if (typeof value === 'string' || typeof value === 'number') return [String(value)];
  if (typeof value !== 'object' || value === null) return [];
  return Array.isArray(value) ? value.flatMap(textsIn) : Object.entries(value).flat().flatMap(textsIn);
}

/** Base64 differs with where in a longer text the secret starts. */
function encodings(text: string): string[] {
  const shifted = ['', ' ', '  '].map((padding) => Buffer.from(padding + text).toString('base64'));
  return [text, JSON.stringify(text).slice(1, -1), ...shifted];
}

/** Lower case, where that keeps every character in its place. */
function folded(text: string): string {
  return text.replace(/[A-Z]+/g, (upper) => upper.toLowerCase());
}

function standsAsValue(before: string, after: string): boolean {
  return /(^|[:=] ?|['"([.]|, )$/.test(before) && /^($|['")\].,;:])/.test(after);
}

/** Takes the values that were filled into some data out of what Kong says about it. */
export class Scrubber {
  readonly #short: ReadonlySet<string>;
  readonly #words: ReadonlySet<string>;
  readonly #plain: string;
  readonly #encoded: string;
  /** Whether `#encoded` has each run that was asked about. Messages repeat themselves. */
  readonly #runs = new Map<string, boolean>();

  constructor(data: unknown, unsealer: Unsealer) {
    const found = new Set<string>();
    forEachSealed(data, (sealed) => {
      for (const text of textsIn(unsealer.open(sealed))) found.add(text.replace(PEM_ARMOUR, ''));
      if (sealed.as) for (const text of textsIn(unsealer.open({ $sealed: sealed.$sealed }))) found.add(text);
    });
    found.delete('');
    const secrets = [...found];
    const forms = secrets.flatMap(encodings).map(folded);
    const base64 = secrets.map((text) => Buffer.from(text).toString('base64'));
    this.#plain = folded(secrets.join('\0'));
    this.#encoded = forms.join('\0');
    this.#words = new Set(this.#plain.match(WORD)?.filter((word) => word.length >= SHORTEST_WORD));
    this.#short = new Set([...secrets, ...base64].filter((text) => text.length < WINDOW).map(folded));
  }

  message(message: string): string {
    const stock = STOCK_WORDING.exec(message)?.[0] ?? '';
    const rest = message.slice(stock.length, LONGEST_MESSAGE);
    const scrubbed = (stock + this.#scrub(rest)).replace(DUPLICATE_CREDENTIAL, `$1${REDACTED}`);
    return message.length > LONGEST_MESSAGE ? `${scrubbed}…` : scrubbed;
  }

  /** A dotted path is public for as long as it follows keys of `body` that are not sealed. */
  field(path: string, body: unknown): string {
    const steps = path.split('.');
    const known: string[] = [];
    let at = body;
    for (const step of steps) {
      const key = Array.isArray(at) ? String(Number(step) - 1) : step;
      if (isSealed(at) || !Object.hasOwn(fieldsOf(at), key)) break;
      known.push(step);
      at = fieldsOf(at)[key];
    }
    const rest = steps.slice(known.length).join('.');
    return [...known, ...(rest ? [this.#scrub(rest.slice(0, LONGEST_MESSAGE))] : [])].join('.');
  }

  #scrub(original: string): string {
    if (this.#plain === '') return original;
    const text = folded(original);
    const hidden = new Uint8Array(text.length);
    for (const [start, length] of this.#suspects(text)) hidden.fill(1, start, start + length);
    for (const { 0: word, index } of text.matchAll(WORD)) {
      const touched = hidden.subarray(index, index + word.length).includes(1);
      if (touched || this.#words.has(word)) hidden.fill(1, index, index + word.length);
    }
    let result = '';
    for (let i = 0; i < text.length; i++) {
      if (!hidden[i]) result += original.charAt(i);
      else if (!hidden[i - 1]) result += REDACTED;
    }
    return result;
  }

  #hasRun(run: string): boolean {
    const found = this.#runs.get(run) ?? this.#encoded.includes(run);
    this.#runs.set(run, found);
    return found;
  }

  /** The start and length of each piece that may come from a secret. */
  *#suspects(text: string): Generator<[number, number]> {
    for (const { 0: quoted, index } of text.matchAll(LUA_QUOTATION)) yield [index, quoted.length];
    for (const { 0: quoted, index } of text.matchAll(QUOTED)) {
      if (HAS_WORD.test(quoted) && this.#plain.includes(quoted)) yield [index, quoted.length];
    }
    for (let start = 0; start < text.length; start++) {
      const window = text.slice(start, start + WINDOW);
      if (window.length === WINDOW && this.#hasRun(window)) yield [start, WINDOW];
      for (let length = 1; length < WINDOW && length <= window.length; length++) {
        if (!this.#short.has(window.slice(0, length))) continue;
        const end = start + length;
        const before = text.slice(Math.max(0, start - 3), start);
        if (length > SHORTEST_WORD || standsAsValue(before, text.slice(end, end + 1))) yield [start, length];
      }
    }
  }
}
