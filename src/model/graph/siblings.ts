import { ancestorsOf, type Links } from "./links.ts";

/**
 * How a link between two tasks shows when their trees are folded: as one between the siblings that are or hold them.
 * There is none when one task holds the other.
 */
export function asSiblings(links: Pick<Links, "parentOf">, a: string, b: string): [string, string] | undefined {
  const pathTo = (id: string) => [...ancestorsOf(links, id).reverse(), id];
  const [toA, toB] = [pathTo(a), pathTo(b)];
  const fork = toA.findIndex((id, depth) => id !== toB[depth]);
  const [first, second] = [toA[fork], toB[fork]];
  return first === undefined || second === undefined ? undefined : [first, second];
}
