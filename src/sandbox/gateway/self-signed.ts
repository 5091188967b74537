import { generateKeyPairSync, sign, X509Certificate } from 'node:crypto';
import type { KeyPair } from './options.ts';

function der(tag: number, ...parts: Buffer[]): Buffer {
  const body = Buffer.concat(parts);
  const size = body.length;
  const length = size < 0x80 ? [size] : size < 0x100 ? [0x81, size] : [0x82, size >> 8, size & 0xff];
  return Buffer.concat([Buffer.from([tag, ...length]), body]);
}

const sequence = (...parts: Buffer[]) => der(0x30, ...parts);
const objectId = (hex: string) => der(0x06, Buffer.from(hex, 'hex'));
const utcTime = (text: string) => der(0x17, Buffer.from(text));

const ECDSA_WITH_SHA256 = sequence(objectId('2a8648ce3d040302'));
const COMMON_NAME_LOCALHOST = sequence(der(0x31, sequence(objectId('550403'), der(0x0c, Buffer.from('localhost')))));
const SERIAL_NUMBER = der(0x02, Buffer.from([1]));
const VERSION_3 = der(0xa0, der(0x02, Buffer.from([2])));
const IS_A_CA = der(0xa3, sequence(sequence(objectId('551d13'), der(0x04, sequence(der(0x01, Buffer.from([0xff])))))));

/** Like the certificate Kong makes for itself at start: for `localhost`, and trusted by nobody. */
export function selfSigned({ ca = false } = {}): KeyPair {
  const { publicKey, privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const content = sequence(
    ...(ca ? [VERSION_3] : []),
    SERIAL_NUMBER,
    ECDSA_WITH_SHA256,
    COMMON_NAME_LOCALHOST,
    sequence(utcTime('200101000000Z'), utcTime('491231235959Z')),
    COMMON_NAME_LOCALHOST,
    publicKey.export({ type: 'spki', format: 'der' }),
    ...(ca ? [IS_A_CA] : []),
  );
  const signature = der(0x03, Buffer.from([0]), sign('sha256', content, privateKey));
  return {
    cert: new X509Certificate(sequence(content, ECDSA_WITH_SHA256, signature)).toString(),
    key: privateKey.export({ type: 'pkcs8', format: 'pem' }).toString(),
  };
}
