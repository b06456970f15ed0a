/** Gives whole numbers below a bound, the same ones for the same seed. */
export function seededRandom(seed: number): (below: number) => number {
  let state = seed * 7919;
  return (below) => {
    state = (state * 48271) % 2147483647;
    return Math.floor((state / 2147483647) * below);
  };
}
