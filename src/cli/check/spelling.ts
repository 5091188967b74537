import type { Manifest } from '../../adapters/files/index.ts';
import { textOf } from '../../adapters/kong/loose-json.ts';
import { parseKey } from '../../model/keys.ts';
import { isWithin } from '../../model/spelling.ts';
import { isPlugin } from '../../query/index.ts';
import { availablePlugins } from '../../sandbox/gateway/plugins/catalog.ts';
import { unreadFields } from '../../streams/index.ts';
import { dig } from './fields.ts';
import { problemAt } from './problems.ts';
import type { Problem } from './report.ts';

/** A name of at least this many letters that begins a known one is taken for it, as `rate-limit` is. */
const SHORTEST_STEM = 9;

const lettersOf = (name: string): string => name.toLowerCase().replaceAll(/[-_ ]/g, '');

function meantBy(written: string, known: readonly string[]): string | undefined {
  const letters = lettersOf(written);
  return (
    known.find((name) => isWithin(1, letters, lettersOf(name))) ??
    known.find((name) => letters.length >= SHORTEST_STEM && lettersOf(name).startsWith(letters))
  );
}

/** A field that is like no known one may be from a newer CRD, so it is only a warning. */
export function fieldProblems(manifest: Manifest): Problem[] {
  const { kind } = parseKey(manifest.key);
  return unreadFields(kind, manifest.object).map(({ field, name, reason, siblings }) => {
    if (reason) return problemAt('warning', manifest, field, `it has no effect; ${reason}`);
    const meant = meantBy(name, siblings);
    return meant
      ? problemAt('error', manifest, field, `${kind} has no such field`, `did you mean ${meant}?`)
      : problemAt('warning', manifest, field, `it has no effect; Lockstep knows no such field of ${kind}`);
  });
}

/** For when there is no Kong to ask. A name that is like no known one may be a custom plugin's. */
export function pluginNameProblems(manifest: Manifest, custom: readonly string[]): Problem[] {
  const name = isPlugin(parseKey(manifest.key)) && textOf(dig(manifest.object, 'plugin'));
  const known = availablePlugins(custom);
  const meant = name && !known.includes(name) && meantBy(name, known);
  if (!meant) return [];
  const hint = `did you mean ${meant}? If it is a custom plugin, give --custom-plugins ${name}`;
  return [problemAt('error', manifest, 'plugin', `Kong has no plugin named ${name}`, hint)];
}
