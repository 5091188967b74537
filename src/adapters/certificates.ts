import { createPrivateKey, KeyObject, randomBytes, webcrypto } from 'node:crypto';
import { isIP } from 'node:net';
import * as x509 from '@peculiar/x509';

/** Both in PEM. */
export interface KeyPair {
  cert: string;
  key: string;
}

export interface CertificateOptions {
  /** DNS names or IP addresses. The first is also the common name. */
  names: readonly string[];
  /** A year from now unless given. May lie in the past. */
  notAfter?: Date;
  /** Signs the certificate, which is otherwise self-signed. */
  issuer?: KeyPair;
  ca?: boolean;
  /** It is otherwise good for clients too. */
  serverOnly?: boolean;
}

const ALGORITHM = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };
const DAY_MS = 86_400_000;

x509.cryptoProvider.set(webcrypto);

export async function makeCertificate({
  names,
  notAfter,
  issuer,
  ca = false,
  serverOnly = false,
}: CertificateOptions): Promise<KeyPair> {
  const keys = await webcrypto.subtle.generateKey(ALGORITHM, true, ['sign', 'verify']);
  const subject = new x509.Name([{ CN: [names[0] ?? 'unnamed'] }]);
  const end = notAfter ?? new Date(Date.now() + 365 * DAY_MS);
  const { digitalSignature, keyCertSign } = x509.KeyUsageFlags;
  const { serverAuth, clientAuth } = x509.ExtendedKeyUsage;
  const alternativeNames = names.map((value) => ({ type: isIP(value) ? ('ip' as const) : ('dns' as const), value }));

  const certificate = await x509.X509CertificateGenerator.create({
    serialNumber: `01${randomBytes(8).toString('hex')}`,
    subject,
    issuer: issuer ? new x509.X509Certificate(issuer.cert).subjectName : subject,
    notBefore: new Date(Math.min(Date.now(), end.getTime()) - DAY_MS),
    notAfter: end,
    publicKey: keys.publicKey,
    signingKey: issuer ? await importKey(issuer.key) : keys.privateKey,
    signingAlgorithm: ALGORITHM,
    extensions: [
      new x509.BasicConstraintsExtension(ca, undefined, true),
      new x509.KeyUsagesExtension(ca ? digitalSignature | keyCertSign : digitalSignature, true),
      new x509.ExtendedKeyUsageExtension(serverOnly ? [serverAuth] : [serverAuth, clientAuth]),
      ...(names.length > 0 ? [new x509.SubjectAlternativeNameExtension(alternativeNames)] : []),
    ],
  });
  const key = KeyObject.from(keys.privateKey).export({ type: 'pkcs8', format: 'pem' });
  return { cert: `${certificate.toString('pem')}\n`, key: key.toString() };
}

function importKey(pem: string): Promise<webcrypto.CryptoKey> {
  const der = createPrivateKey(pem).export({ type: 'pkcs8', format: 'der' });
  return webcrypto.subtle.importKey('pkcs8', der, ALGORITHM, false, ['sign']);
}
