import type { SecretContent } from '../model/objects/index.ts';
import type { RawObject } from '../model/ports/cluster.ts';
import { authorityOf, certificateFacts } from './certificate.ts';
import { isRecord, sortedRecord } from './plain-data.ts';
import type { Report } from './salvage.ts';
import type { Vault } from './vault.ts';

const BASE64 = /^[A-Za-z0-9+/\r\n]*(=[\r\n]*){0,2}$/;

export function readSecretContent(raw: RawObject, vault: Vault, report: Report): SecretContent {
  const texts = new Map<string, string>();
  // As in the API server, `stringData` wins.
  for (const field of ['data', 'stringData']) {
    const map = raw[field] ?? {};
    if (!isRecord(map)) {
      report(field, 'expected a map');
      continue;
    }
    for (const [key, given] of Object.entries(map)) {
      const value = given ?? '';
      if (typeof value !== 'string') report(`${field}.${key}`, 'expected a string');
      else if (field === 'stringData') texts.set(key, value);
      else if (BASE64.test(value)) texts.set(key, Buffer.from(value, 'base64').toString());
      else report(`${field}.${key}`, 'expected base64');
    }
  }
  const values = sortedRecord([...texts].map(([key, text]) => [key, vault.sealValue(text)]));
  const authority = authorityOf(
    (key) => texts.get(key),
    (pem) => vault.seal(pem),
  );
  if (!texts.has('tls.crt') && !texts.has('tls.key')) return { values, ...authority };
  return { values, ...authority, certificate: certificateFacts(texts.get('tls.crt'), texts.get('tls.key')) };
}
