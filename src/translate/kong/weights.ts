const MAX_WEIGHT = 65_535;

function gcd(a: bigint, b: bigint): bigint {
  return b === 0n ? a : gcd(b, a % b);
}

/**
 * The weight of each endpoint of each pool, such that a pool's share is its weight over the sum, whatever its size.
 * Exact whenever whole numbers in Kong's range can say it; otherwise the nearest that fit, and never 0.
 */
export function endpointWeights(pools: readonly { readonly weight: number; readonly size: number }[]): number[] {
  const sizes = pools.map(({ size }) => BigInt(size || 1));
  const multiple = sizes.reduce((a, b) => (a * b) / gcd(a, b), 1n);
  const scaled = pools.map(({ weight, size }) => (size === 0 ? 0n : (BigInt(weight) * multiple) / BigInt(size)));
  const divisor = scaled.reduce(gcd, 0n) || 1n;
  const exact = scaled.map((weight) => Number(weight / divisor));
  // The sum must fit, since one pod may be in every pool.
  const sum = exact.reduce((a, b) => a + b, 0);
  if (sum <= MAX_WEIGHT) return exact;
  const room = MAX_WEIGHT - pools.length;
  return exact.map((weight) => weight && Math.max(1, Math.round((weight * room) / sum)));
}
