/** Whether so many edits can turn one text into the other. An edit adds, drops or replaces a letter, or swaps two. */
export function isWithin(edits: number, a: string, b: string): boolean {
  if (Math.abs(a.length - b.length) > edits) return false;
  if (a === '' || b === '') return true;
  if (a[0] === b[0]) return isWithin(edits, a.slice(1), b.slice(1));
  const after = (ofA: number, ofB: number): boolean => isWithin(edits - 1, a.slice(ofA), b.slice(ofB));
  return after(1, 1) || after(1, 0) || after(0, 1) || (a[0] === b[1] && a[1] === b[0] && after(2, 2));
}
