import type { SecretContent } from '../model/objects/index.ts';
import { compareText } from '../model/order.ts';
import type { RawObject } from '../model/ports/cluster.ts';
import { authorityOf, certificateFacts } from './certificate.ts';
import { isRecord, MAX_YAML_LENGTH, sortedRecord } from './plain-data.ts';
import type { Report } from './parse-leniently.ts';
import type { Vault } from './vault.ts';

const MAX_KEYS = 1024;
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
    const entries = Object.entries(map);
    if (entries.length > MAX_KEYS) report(field, `has more than ${MAX_KEYS} keys`);
    for (const [key, given] of entries.slice(0, MAX_KEYS)) {
      const value = given ?? '';
      if (typeof value !== 'string') report(`${field}.${key}`, 'expected a string');
      else if (field === 'stringData') texts.set(key, value);
      else if (BASE64.test(value)) texts.set(key, Buffer.from(value, 'base64').toString());
      else report(`${field}.${key}`, 'expected base64');
    }
  }
  let yamlLeft = MAX_YAML_LENGTH;
  const shortestFirst = [...texts].sort(([a, one], [b, other]) => one.length - other.length || compareText(a, b));
  const values = sortedRecord(
    shortestFirst.map(([key, text]) => [key, vault.sealValue(text, (yamlLeft -= text.length) >= 0)]),
  );
  const authority = authorityOf(
    (key) => texts.get(key),
    (pem) => vault.seal(pem),
  );
  if (!texts.has('tls.crt') && !texts.has('tls.key')) return { values, ...authority };
  return { values, ...authority, certificate: certificateFacts(texts.get('tls.crt'), texts.get('tls.key')) };
}
