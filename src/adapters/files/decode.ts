import { Unusable } from './problem.ts';

/** UTF-8 or UTF-16, with or without a byte-order mark, and with any line ending. */
export function decode(bytes: Buffer): string {
  const encoding = encodingOf(bytes);
  let text: string;
  try {
    text = new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    const lossy = new TextDecoder(encoding).decode(bytes);
    throw new Unusable(
      `is not valid ${encoding.toUpperCase()}; save it as UTF-8`,
      lineAt(lossy, lossy.indexOf('\uFFFD')),
    );
  }
  const zero = text.indexOf('\0');
  if (zero >= 0) throw new Unusable('has a zero byte: it is half-written, or not UTF-8 or UTF-16', lineAt(text, zero));
  // Files joined with `cat` keep each one's byte-order mark.
  return text.replaceAll(/\r\n?/g, '\n').replaceAll(/^\uFEFF+/gm, '');
}

function encodingOf([first, second]: Buffer): string {
  if ((first === 0xff && second === 0xfe) || (first !== 0 && second === 0)) return 'utf-16le';
  if ((first === 0xfe && second === 0xff) || (first === 0 && second !== 0)) return 'utf-16be';
  return 'utf-8';
}

function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split('\n').length;
}
