/** Works out `make` once for each immutable object, and forgets the result together with that object. */
export function memoised<K extends object, V>(make: (key: K) => V): (key: K) => V {
  const results = new WeakMap<K, V>();
  return (key) => {
    if (!results.has(key)) results.set(key, make(key));
    return results.get(key) as V;
  };
}
