import { createPrivateKey, X509Certificate } from 'node:crypto';
import type { AuthorityFacts, CertificateFacts, TrustedCertificate } from '../model/objects/index.ts';
import { sortedUnique } from '../model/order.ts';

const BEGIN = '-----BEGIN CERTIFICATE-----';
const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;

function unusable(problem: string): { usable: false; problem: string } {
  return { usable: false, problem };
}

/** OpenSSL's own errors are dropped: they differ between builds, and say little to a user. */
function attempt<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

/** The DNS names, or for want of any the common name. Node escapes commas inside a name, so splitting is safe. */
function namesOf({ subjectAltName = '', subject = '' }: Partial<X509Certificate>): string[] {
  const after = (prefix: string, entries: string[]): string[] =>
    entries.filter((entry) => entry.startsWith(prefix)).map((entry) => entry.slice(prefix.length).toLowerCase());
  const names = after('DNS:', subjectAltName.split(', '));
  return sortedUnique(names.length > 0 ? names : after('CN=', subject.split('\n')));
}

/** Names and expiry are those of the first certificate in the chain. */
export function certificateFacts(chainPem: string | undefined, keyPem: string | undefined): CertificateFacts {
  if (!chainPem?.trim()) return unusable(`tls.crt is ${chainPem === undefined ? 'missing' : 'empty'}`);
  if (!keyPem?.trim()) return unusable(`tls.key is ${keyPem === undefined ? 'missing' : 'empty'}`);

  const blocks = chainPem.split(BEGIN).slice(1);
  const chain = blocks.map((block) => attempt(() => new X509Certificate(BEGIN + block)));
  const [leaf] = chain;
  if (!leaf) return unusable('tls.crt is not a PEM certificate');
  const broken = chain.indexOf(undefined);
  if (broken >= 0) return unusable(`certificate ${broken + 1} of the chain in tls.crt cannot be read`);

  const key = attempt(() => createPrivateKey(keyPem));
  if (!key) return unusable('tls.key is not an unencrypted PEM private key');
  if (!attempt(() => leaf.checkPrivateKey(key))) {
    return unusable('tls.key does not match the first certificate in tls.crt');
  }
  const notAfter = Date.parse(leaf.validTo);
  if (Number.isNaN(notAfter)) return unusable('the expiry date in tls.crt cannot be read');
  return { usable: true, names: namesOf(leaf), notAfter, keyType: key.asymmetricKeyType };
}

/** The CA certificates among the keys of a Secret or ConfigMap. `keep` decides in what form their text is kept. */
export function authorityOf(
  textAt: (key: string) => string | undefined,
  keep: (pem: string) => TrustedCertificate['pem'],
): { authority?: AuthorityFacts } {
  const key = ['cert', 'ca.crt'].find((name) => textAt(name) !== undefined);
  if (!key) return {};
  const blocks = (textAt(key) ?? '').split(BEGIN).slice(1);
  const read = blocks.flatMap((block) => attempt(() => new X509Certificate(BEGIN + block)) ?? []);
  if (read.length === 0 || read.length < blocks.length || read.some(({ validTo }) => !Date.parse(validTo))) {
    return { authority: unusable(`${key} holds something other than PEM certificates`) };
  }
  const certificates = read.map((certificate) => ({
    pem: keep(certificate.toString()),
    fingerprint: certificate.fingerprint256.replaceAll(':', '').toLowerCase(),
    isCa: certificate.ca,
    notAfter: Date.parse(certificate.validTo),
  }));
  const id = textAt('id')?.trim().toLowerCase() ?? '';
  return { authority: { usable: true, ...(UUID.test(id) && { id }), certificates } };
}
