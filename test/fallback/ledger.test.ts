import { expect, it } from 'vitest';
import { Ledger } from '../../src/fallback/ledger.ts';
import { Derivations } from '../../src/model/derive/index.ts';

it('keeps a version quarantined until every kind of node that refused it is gone', () => {
  const ledger = new Ledger(new Derivations());
  const key = 'HTTPRoute/shop/pay' as const;
  const refusal = { key, fingerprint: 'a@1', objections: [], mayConflict: false };
  ledger.quarantine({ ...refusal, signature: 'old', parts: ['0.0'] });
  ledger.quarantine({ ...refusal, signature: 'new', parts: [] });
  ledger.release(({ signature }) => signature === 'old');
  expect(ledger.quarantined()).toEqual([{ ...refusal, signature: 'new', parts: ['0.0'] }]);
  ledger.release(({ signature }) => signature === 'new');
  expect(ledger.quarantined()).toEqual([]);
});
