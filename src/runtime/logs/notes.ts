import type { Logger } from 'pino';
import { describeKey } from '../../model/keys.ts';
import { DEFAULT_FLEET } from '../../model/node.ts';
import type { Note } from '../../model/notes.ts';
import type { Hold } from '../../model/verdict.ts';
import { describeFault, describeProblem } from '../../query/index.ts';
import type { Observer } from '../shell.ts';
import type { LogLevel } from './logger.ts';

const ORDERS = {
  pause: 'Paused: edits wait, while endpoints, revocations and new pods still flow',
  rollback: 'Rolled back: later edits wait, while endpoints, revocations and new pods still flow',
  resume: 'Resumed in part: other edits still wait',
};

type Line = readonly [level: LogLevel, logger: string, message: string, fields?: object];

const PROBLEMS_SHOWN = 3;

const GATEWAY_STATES = {
  discovered: ['info', 'was discovered'],
  pending: ['info', 'does not answer on its Admin API; waiting for it'],
  ready: ['debug', 'answers on its Admin API'],
  terminating: ['info', 'is terminating'],
  gone: ['info', 'is gone'],
} as const;

const HOLD_STATES: Record<Hold['state'], string> = {
  retained: 'keeps serving its last accepted version',
  closed: 'is closed',
  waiting: 'is not served yet',
};

function firstFew(problems: readonly string[]): string {
  const more = problems.length > PROBLEMS_SHOWN ? [`and ${problems.length - PROBLEMS_SHOWN} more`] : [];
  return [...problems.slice(0, PROBLEMS_SHOWN), ...more].join('; ');
}

function holdLine({ key, state, faults }: Hold): Line {
  const causes = faults.map((fault) => describeFault(fault, key));
  return ['warn', 'fallback', `${describeKey(key)} ${HOLD_STATES[state]}: ${firstFew(causes)}`, { object: key, state }];
}

function gatewayLine(note: Extract<Note, { gateway: string }>): Line {
  const line = (level: LogLevel, what: string, fields?: object): Line => [
    level,
    'gateway',
    `Gateway ${note.gateway} ${what}`,
    { url: note.url, ...fields },
  ];
  switch (note.what) {
    case 'gateway':
      return line(GATEWAY_STATES[note.state][0], GATEWAY_STATES[note.state][1]);
    case 'drifted':
      return line('warn', `${note.empty ? 'has lost its configuration' : 'runs another configuration'}; repairing it`);
    case 'pushed': {
      const { hash, bytes, durationMs } = note;
      const what = `${note.reloaded ? 'loaded' : 'already had'} revision ${note.revision}`;
      return line('debug', what, { hash, bytes, durationMs, delta: note.delta });
    }
    case 'push-rejected': {
      const why = firstFew(note.objections.map(describeProblem)) || 'it gave no reason';
      return line('warn', `rejected revision ${note.revision}: ${why}`);
    }
    case 'push-failed': {
      const { message, reason } = note.failure;
      return line('error', `could not be sent revision ${note.revision}: ${message}`, { reason });
    }
    case 'serving':
      return line('debug', `serves revision ${note.revision}`, { confirmed: note.confirmed });
    case 'left-alone':
      return line(
        'warn',
        note.leftAlone ? 'gets no pushes, because an annotation on its pod pauses them' : 'gets pushes again',
      );
    case 'incompatible':
      return line('error', `is incompatible, and stays unready: ${note.why}`);
  }
}

function lineOf(note: Note): Line {
  if ('gateway' in note) return gatewayLine(note);
  switch (note.what) {
    case 'loaded':
      return ['info', 'watch', 'Everything is loaded', { objects: note.objects }];
    case 'watch-failing': {
      const { message, reason } = note.failure;
      // A healthy API server answers 429 while it fills its cache for a kind's first watcher.
      const level = reason === 'throttled' ? 'info' : 'warn';
      return [level, 'watch', `Watch ${note.watch} is failing, and will be retried: ${message}`, { reason }];
    }
    case 'watch-recovered':
      return ['info', 'watch', `Watch ${note.watch} has recovered`];
    case 'list-unpaged':
      return [
        'warn',
        'watch',
        `The pages of ${note.watch} expired before all were read, so it is listed in one answer`,
      ];
    case 'kind-absent':
      return ['info', 'watch', `${note.watch} is not installed; it will be watched once it is`];
    case 'leadership':
      return ['info', 'election', `${note.leading ? 'Leading' : 'Not leading'}: ${note.why}`];
    case 'call-failing': {
      const { message, reason } = note.failure;
      return ['warn', 'cluster', `Call ${note.call} keeps failing: ${message}`, { reason }];
    }
    case 'weakened': {
      const { id, promise, problem, remedy } = note.weakness;
      return ['warn', 'promises', `A promise is weakened: ${problem}`, { id, promise, remedy }];
    }
    case 'brake':
      return note.reason === undefined
        ? ['info', 'brake', 'Resumed: the edits made during the pause take effect']
        : ['warn', 'brake', ORDERS[note.verb ?? 'pause'], { reason: note.reason }];
    case 'provisioned':
      return ['info', 'config', `${note.object.replace('/', ' ')} was ${note.wrote}`];
    case 'fleet':
      return ['info', 'config', `A dedicated fleet has ${note.state}`];
    case 'revision':
      return note.endpointsOnly
        ? ['debug', 'config', `Revision ${note.revision} changes endpoints only`]
        : ['info', 'config', `Revision ${note.revision} is compiled`];
    case 'bisecting':
      return [
        'warn',
        'fallback',
        'Kong rejected a revision without naming an object; bisecting the changes to find it',
        { suspects: note.suspects },
      ];
    case 'pushes-held':
      return ['error', 'fallback', `No edit is being pushed: ${note.why}`];
    case 'held':
      return holdLine(note.hold);
    case 'released':
      return ['info', 'fallback', `${describeKey(note.key)} is no longer held back`, { object: note.key }];
    case 'warning':
      return [
        'warn',
        'config',
        `${describeKey(note.key)}: ${describeFault(note.warning, note.key)}`,
        { object: note.key },
      ];
  }
}

/** One line for each note, and at `trace` one for each step. */
export function logSteps(log: Logger): Observer {
  return (input, commands, tookMs) => {
    if (log.isLevelEnabled('trace')) {
      const requests = commands.flatMap((command) => (command.type === 'request' ? [command.request.type] : []));
      log.trace({ logger: 'core', id: 'id' in input ? input.id : undefined, requests, tookMs }, `Took ${input.type}`);
    }
    for (const command of commands) {
      if (command.type !== 'note') continue;
      const [level, logger, message, fields] = lineOf(command.note);
      const fleet = 'fleet' in command.note && command.note.fleet !== DEFAULT_FLEET ? command.note.fleet : undefined;
      log[level]({ logger, ...(fleet && { fleet }), ...fields }, message);
    }
  };
}
