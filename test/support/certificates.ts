export { makeCertificate, type KeyPair } from '../../src/adapters/certificates.ts';
