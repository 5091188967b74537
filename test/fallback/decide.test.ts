import { expect, it } from 'vitest';
import { CompileBench, entitiesOf } from '../support/compile.ts';
import { route, rule } from '../support/manifests.ts';
import { COMMON } from './staging/support.ts';

it('a version that was served only closed does not open while its successor waits for a plugin', () => {
  const news = (path: string) => route('news', { rules: [rule({ path: '/a', extension: 'auth' }), rule({ path })] });
  const bench = new CompileBench().apply(...COMMON, news('/refused'));
  bench.compile();
  bench.reject('HTTPRoute/default/news', 'no').compile();
  bench.accept().compiler.ledger.release(() => true);
  const [plan] = Object.values(bench.remove('KongPlugin/default/auth').apply(news('/sound')).compile());
  const open = entitiesOf(plan!).filter(({ section, body }) => section === 'routes' && body['service']);
  expect(open.map(({ body }) => body['expression'])).toEqual([expect.stringContaining('/sound')]);
});
