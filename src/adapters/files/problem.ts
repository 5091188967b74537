export interface Problem {
  readonly file: string;
  readonly line?: number;
  /** Starts with the file and line. It never quotes a value, since manifests hold secrets. */
  readonly message: string;
}

export const LIMITS = { fileBytes: 16 * 2 ** 20, depth: 100, aliasedBytes: 16 * 2 ** 20, entries: 100_000 };

/** Why a file cannot be used. */
export class UnusableFileError extends Error {
  readonly line: number | undefined;

  constructor(cause: string, line?: number) {
    super(cause);
    this.line = line;
  }
}

export function problemIn(file: string, cause: string, line?: number): Problem {
  return { file, line, message: `${file}${line ? `:${line}` : ''}: ${cause}` };
}

export function problemFrom(file: string, error: unknown): Problem {
  if (error instanceof UnusableFileError) return problemIn(file, error.message, error.line);
  const { code, name } = error as NodeJS.ErrnoException;
  return problemIn(file, code === 'ENOENT' ? 'no such file or folder' : `cannot be read (${code ?? name})`);
}
