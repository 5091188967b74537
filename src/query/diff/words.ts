// Finds a text for each way in which a set of patterns can match, by walking their automata side by side.
import { JS, NFA } from 'refa';
import { memoised } from '../../model/memoised.ts';

/** A comparison would take too long, or a pattern is beyond an automaton. */
export class CannotJudge extends Error {}

const MOST_STATES = 100_000;
/** The first ones make the examples. */
const ALPHABET = "xabcdefghijklmnopqrstuvwyz1023456789/-._~XABCDEFGHIJKLMNOPQRSTUVWYZ!$&'()*+,;=:@ ";

type State = NFA.ReadonlyNode;

interface Automaton {
  readonly initial: State;
  readonly anchored: boolean;
}

const ids = new WeakMap<State, number>();
let states = 0;

/**
 * The automaton only tells texts apart, and the pattern itself says which match. So anchors can be ignored, and a
 * look-around can be an optional part.
 */
const automatonOf = memoised((pattern: RegExp): Automaton => {
  try {
    const source = pattern.source.replaceAll(/\\.|\(\?<?[=!]/g, (token) => (token.startsWith('(') ? '(?:|' : token));
    const parser = JS.Parser.fromLiteral({ source, flags: pattern.flags });
    const { expression, maxCharacter } = parser.parse({ assertions: 'ignore', backreferences: 'throw' });
    const nfa = NFA.fromRegex(expression, { maxCharacter });
    for (const node of nfa.nodes()) ids.set(node, states++);
    const anchored = parser.ast.pattern.alternatives.every(({ raw }) => raw.startsWith('^'));
    return { initial: nfa.initial, anchored };
  } catch {
    throw new CannotJudge(`the pattern ${pattern.source} is too intricate to compare`);
  }
});

export interface Search {
  readonly patterns: readonly RegExp[];
  /** Every text begins with this. */
  readonly start: string;
  /** Texts with different contexts are searched apart. Undefined leaves out a text, and all that begin with it. */
  readonly contextOf: (text: string) => string | undefined;
  readonly isWanted: (text: string) => boolean;
}

/** One of the shortest texts for each set of the patterns that some wanted text matches. */
export function wordsFor({ patterns, start, contextOf, isWanted }: Search): string[] {
  const all = patterns.map(automatonOf);
  const restarts = all.flatMap(({ initial, anchored }) => (anchored ? [] : initial));
  function after(from: readonly State[], character: string): State[] {
    const next = new Set(restarts);
    for (const { out } of from) for (const [to, on] of out) if (on.has(character.charCodeAt(0))) next.add(to);
    return [...next];
  }
  const alphabet = [...new Set((ALPHABET + patterns.map(({ source }) => source).join('')).split(''))];

  const queue = [
    {
      text: start,
      at: start.split('').reduce(
        after,
        all.map(({ initial }) => initial),
      ),
    },
  ];
  const seen = new Set<string>();
  const words = new Map<string, string>();
  for (const { text, at } of queue) {
    const context = contextOf(text);
    if (context === undefined) continue;
    const matched = patterns.flatMap((pattern, index) => (pattern.test(text) ? index : [])).join();
    const key = [
      context,
      matched,
      Uint32Array.from(at, (state) => ids.get(state) ?? 0)
        .sort()
        .join(),
    ].join(' ');
    if (seen.has(key)) continue;
    if (seen.add(key).size > MOST_STATES)
      throw new CannotJudge(`the patterns under ${start || 'one field'} are too many to compare`);
    if (isWanted(text) && !words.has(matched)) words.set(matched, text);
    for (const character of alphabet) queue.push({ text: text + character, at: after(at, character) });
  }
  return [...words.values()];
}
