import { readFile } from 'node:fs/promises';
import { createSecureContext } from 'node:tls';
import { messageOf } from '../../model/failure.ts';

/** It is read again every second, so `pem` may be a getter. */
export type PemSource = { readonly pem: string } | { readonly file: string };

export interface KeyPairSource {
  readonly cert: PemSource;
  readonly key: PemSource;
}

const read = async (source: PemSource): Promise<string> =>
  'pem' in source ? source.pem : readFile(source.file, 'utf8');

/** The pair as it is now, or why it cannot be served. */
export async function readKeyPair(source: KeyPairSource): Promise<{ cert: string; key: string } | string> {
  let pair;
  try {
    pair = { cert: await read(source.cert), key: await read(source.key) };
  } catch (error) {
    return messageOf(error);
  }
  try {
    // An empty file would pass for no certificate at all.
    if (pair.cert && pair.key && createSecureContext(pair)) return pair;
  } catch {
    // Reported below, in plainer words than OpenSSL's.
  }
  return 'its certificate and key are not a matching pair in PEM';
}
