export { systemClock, type Clock } from './clock.ts';
export type { CorePort } from './core-port.ts';
export { startDaemon, type Daemon, type DaemonOptions, type Ending } from './daemon.ts';
export { BUILD } from './journal/build.ts';
export { createLogger, LOG_FORMATS, LOG_LEVELS, printable, type LogLine, type LogOptions } from './logs/logger.ts';
export { Shell, type Observer, type ShellOptions } from './shell.ts';
