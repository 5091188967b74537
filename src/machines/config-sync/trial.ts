import { convict, suspectsIn } from '../../fallback/bisect.ts';
import type { Suspect, Trial } from '../../fallback/bisect.ts';
import { parseKey } from '../../model/keys.ts';
import type { Compiled } from '../../model/revision.ts';
import { lookUp, withChanges } from '../../model/table.ts';
import type { Compiler } from '../compiler.ts';
import { fragmentFor } from '../plan-tables.ts';

/** Deferring one object can bring another into play, but only along a chain of references, and those are short. */
const MOST_DEFERRAL_ROUNDS = 8;

/** The accepted state, plus the trial's suspects as they were when refused, with today's endpoints. */
export function compileTrial(
  compiler: Compiler,
  { allowed, accused }: Trial,
  unproven: readonly Suspect[],
  at: number,
): Compiled {
  const supposed = accused && convict(accused.suspect, accused.remedy, '');
  const compiled = compiler.ledger.supposing(supposed, () => compileOnly(compiler, allowed, at));
  return accused ? compiled : withSpecimens(compiler, compiled, unproven);
}

function compileOnly(compiler: Compiler, allowed: readonly Suspect[], at: number): Compiled {
  const { ledger } = compiler;
  const fingerprints = new Map(allowed.map(({ key, fingerprint }) => [key, fingerprint]));
  ledger.defer(fingerprints.keys(), false);
  for (let round = 1; ; round++) {
    const compiled = compiler.compile(at);
    const strangers = suspectsIn(compiled.editions, ledger.acceptedEditions)
      .filter(({ key, fingerprint }) => fingerprints.get(key) !== fingerprint)
      .map(({ key }) => key);
    ledger.defer(strangers, true);
    if (compiler.graph.settled || round === MOST_DEFERRAL_ROUNDS) return compiled;
  }
}

/** A new plugin takes effect only with the route that names it. On a route of its own, Kong can judge it first. */
function withSpecimens(compiler: Compiler, compiled: Compiled, unproven: readonly Suspect[]): Compiled {
  const specimens = unproven
    .filter(({ key }) => parseKey(key).kind.endsWith('Plugin') && !lookUp(compiled.editions, key))
    .flatMap(({ key }) => compiler.translation.specimens.get(key) ?? []);
  const plans = Object.entries(compiled.plans).map(([id, plan]) => {
    const fragments = specimens.flatMap(({ lowered }) => fragmentFor(lowered, plan.profile) ?? []);
    const rows = fragments.map((fragment) => [fragment.key, fragment] as const);
    return [id, { ...plan, config: withChanges(plan.config, rows) }] as const;
  });
  const rows = specimens.map(({ edition }) => ({ key: edition.key, edition, closed: false }));
  return { ...compiled, plans: Object.fromEntries(plans), specimens: rows };
}
