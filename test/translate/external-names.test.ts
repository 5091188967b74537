import { expect, it } from 'vitest';
import { externalNameProblem } from '../../src/translate/external-names.ts';

const LOCAL = [
  'localhost',
  'LocalHost.',
  'admin.localhost',
  'localhost.localdomain',
  'ip6-loopback',
  '127.0.0.1',
  '127.9.9.9.',
  '127.1',
  '2130706433',
  '0x7f000001',
  '0177.0.0.1',
  '0',
  '::1',
  '::',
  '::ffff:127.0.0.1',
  '0:0:0:0:0:0:0:1',
  '::ffff:0.0.0.0',
  '::ffff:169.254.0.1',
  '169.254.0.1',
  'fe80::1',
];

it.each(LOCAL)('%s needs the flag', (name) => {
  expect(externalNameProblem(name, false)).toContain('--allow-local-external-names');
  expect(externalNameProblem(name, true)).toBeUndefined();
});

it.each([
  'outside.test',
  'outside.test.',
  'localhost.outside.test',
  'notlocalhost',
  '192.0.2.1',
  '2001:db8::1',
  '::ffff:192.0.2.1',
])('%s does not', (name) => expect(externalNameProblem(name, false)).toBeUndefined());

it.each(['', 'a b', 'outside.test:80', 'a@localhost', 'fe80::1%eth0', '1.2.3.4.5'])('%j is no host', (name) => {
  expect(externalNameProblem(name, true)).toBe('is not a host name or an IP address');
});
