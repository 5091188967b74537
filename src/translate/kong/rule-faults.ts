import { messageOf } from '../../model/failure.ts';
import type { RuleFault } from '../../model/routing-model.ts';
import { INSTALL_COMPANION } from '../extensions.ts';

/** Thrown for what Kong cannot be made to do. The message ends with the remedy. */
export class Inexpressible extends Error {}

export const USE_EXPRESSIONS = 'run Kong with router_flavor=expressions';
export const ALLOW_LUA = 'let Kong run post-function (the lockstep plugin, or untrusted_lua=sandbox)';
export const NEEDS_EXTENSION = `${INSTALL_COMPANION}, and give any pre-function or post-function an inline config`;

function reasonOf(cause: unknown): string {
  return cause instanceof Inexpressible ? cause.message : `it could not be translated (${messageOf(cause)})`;
}

export function matchFault(rule: number, match: number, isGuarded: boolean, cause: unknown): RuleFault {
  const outcome = isGuarded ? 'has a guard, so it is closed, with the nearest wider match if need be' : 'is dropped';
  return { rule, match, message: `match ${match} ${outcome}: ${reasonOf(cause)}` };
}

export function closedRule(rule: number, cause: unknown): RuleFault {
  return { rule, message: `the rule is closed: ${reasonOf(cause)}` };
}

/** For derivations across routes. Placing the route repeats the computation, and reports the error there. */
export function unlessThrown<T>(compute: () => T): T | undefined {
  try {
    return compute();
  } catch {
    return undefined;
  }
}
