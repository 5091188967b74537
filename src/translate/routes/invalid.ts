/** Thrown while reading a rule that the spec forbids, or that asks for something we lack. */
export class InvalidRule extends Error {
  /** Below the rule, such as `filters[0]`. */
  readonly field: string;
  readonly reason: 'UnsupportedValue' | 'IncompatibleFilters';

  constructor(field: string, message: string, reason: InvalidRule['reason'] = 'UnsupportedValue') {
    super(message);
    this.field = field;
    this.reason = reason;
  }
}

export function unlessInvalid<T>(read: () => T, onInvalid?: (error: InvalidRule) => void): T | undefined {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof InvalidRule)) throw error;
    onInvalid?.(error);
    return undefined;
  }
}

export function oneOf<T extends string | number>(field: string, value: unknown, allowed: readonly T[]): T {
  const found = allowed.find((candidate) => candidate === value);
  if (found !== undefined) return found;
  throw new InvalidRule(field, `${JSON.stringify(value)} is not supported: use ${allowed.join(', ')}`);
}

/** A header or query parameter name, which is a token of RFC 9110. */
export function token(field: string, name: string): string {
  if (/^[A-Za-z0-9!#$%&'*+\-.^_`|~]+$/.test(name)) return name;
  throw new InvalidRule(field, `${JSON.stringify(name)} is not a valid name`);
}

export function oneLine(field: string, text: string): string {
  if (/(?!\t)\p{Cc}/u.test(text)) throw new InvalidRule(field, 'cannot hold a control character');
  return text;
}
