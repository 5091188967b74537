const NAMES_SHOWN = 5;

export function count(number: number, noun: string): string {
  return `${number.toLocaleString('en')} ${noun}${number === 1 ? '' : 's'}`;
}

export function listNames(names: readonly string[], most = NAMES_SHOWN): string {
  return names.slice(0, most).join(', ') + (names.length > most ? ` and ${names.length - most} more` : '');
}

export function listProblems(problems: readonly string[], most: number): string {
  return problems.slice(0, most).join('; ') + (problems.length > most ? `; and ${problems.length - most} more` : '');
}

export function firstAndCount([first, ...others]: readonly string[]): string {
  return `${first}${others.length > 0 ? ` (and ${others.length} more)` : ''}`;
}
