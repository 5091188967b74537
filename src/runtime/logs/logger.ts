import { pino, type Logger } from 'pino';

export const LOG_LEVELS = ['trace', 'debug', 'info', 'warn', 'error'] as const;
export const LOG_FORMATS = ['text', 'json'] as const;

export type LogLevel = (typeof LOG_LEVELS)[number];

export interface LogOptions {
  readonly level: LogLevel;
  readonly format: (typeof LOG_FORMATS)[number];
  /** Takes each line, with its newline. By default they go to stderr. */
  readonly write?: (line: string) => void;
}

export interface LogLine {
  readonly time: string;
  readonly level: LogLevel;
  readonly logger: string;
  readonly msg: string;
  readonly [field: string]: unknown;
}

/** Control characters, line separators, and the marks that reorder text on screen. */
const UNPRINTABLE = /[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu;

/** Escapes as JSON does, so that a user's text cannot forge a log line or control a terminal. */
export function printable(text: string): string {
  return text.replace(UNPRINTABLE, (character) =>
    character === '\n' ? '\\n' : `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

function asText({ time, level, logger, msg, ...fields }: LogLine): string {
  const pairs = Object.entries(fields).map(([name, value]) => {
    const bare = typeof value === 'string' && /^[^\s"=]+$/.test(value);
    return ` ${name}=${bare ? value : JSON.stringify(value)}`;
  });
  return `${time} ${level.toUpperCase().padEnd(5)} ${logger}: ${msg}${pairs.join('')}`;
}

/** Each line's `logger` field names the component that wrote it. */
export function createLogger({ level, format, write = (line) => process.stderr.write(line) }: LogOptions): Logger {
  return pino(
    {
      level,
      base: undefined,
      timestamp: pino.stdTimeFunctions.isoTime,
      mixin: () => ({ logger: 'lockstep' }),
      formatters: { level: (label) => ({ level: label }) },
    },
    {
      write: (json) =>
        write(`${printable(format === 'json' ? json.trimEnd() : asText(JSON.parse(json) as LogLine))}\n`),
    },
  );
}
