import { expect, it } from 'vitest';
import { CompileBench } from '../support/compile.ts';
import { FOUNDATION, route } from '../support/manifests.ts';

it('an object that is made anew gets a finding of its own, though it is judged just as before', () => {
  const { metadata, ...rest } = route('shop', { backend: 'missing' });
  const bench = new CompileBench();
  const findingsAfter = (uid: string) => {
    bench.apply(...FOUNDATION, { ...rest, metadata: { ...metadata, uid } }).compiler.compile(0);
    return bench.compiler.takeFindings().filter(({ key }) => key === 'HTTPRoute/default/shop');
  };
  const [first] = findingsAfter('first');
  expect(findingsAfter('first')).toEqual([]);
  expect(findingsAfter('second')).toEqual([{ ...first, uid: 'second' }]);
});
