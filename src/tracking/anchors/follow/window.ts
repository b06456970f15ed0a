import type { Bag } from "../similarity.ts";

/** Indexes into a list of lines. The end is exclusive. */
export interface Window {
  from: number;
  to: number;
  score: number;
}

/** The similarity to `wanted` of a run of lines that grows and shrinks. */
class Tally {
  readonly #wanted: Bag;
  readonly #counts = new Map<string, number>();
  #size = 0;
  #shared = 0;

  constructor(wanted: Bag) {
    this.#wanted = wanted;
  }

  count(features: string[] = [], step: 1 | -1 = 1): number {
    for (const feature of features) {
      const before = this.#counts.get(feature) ?? 0;
      this.#counts.set(feature, before + step);
      if (Math.max(before, before + step) <= (this.#wanted.counts.get(feature) ?? 0)) this.#shared += step;
      this.#size += step;
    }
    return (2 * this.#shared) / (this.#size + this.#wanted.size || 1);
  }
}

/** The run of lines most like `wanted`, in linear time: slides a window of the old length, then moves each edge. */
export function bestWindow(lines: string[][], wanted: Bag, length: number): Window {
  let best: Window = { from: 0, to: 0, score: 0 };
  const sliding = new Tally(wanted);
  for (let to = 1; to <= lines.length; to++) {
    sliding.count(lines[to - 1 - length], -1);
    const score = sliding.count(lines[to - 1]);
    if (score > best.score) best = { from: Math.max(0, to - length), to, score };
  }
  for (let round = 0; round < 2 && best.score > 0; round++) {
    const [down, up] = [new Tally(wanted), new Tally(wanted)];
    best = { ...best, score: 0 };
    for (let to = best.from + 1; to <= lines.length; to++) {
      const score = down.count(lines[to - 1]);
      if (score > best.score) best = { ...best, to, score };
    }
    best = { ...best, score: 0 };
    for (let from = best.to - 1; from >= 0; from--) {
      const score = up.count(lines[from]);
      if (score > best.score) best = { ...best, from, score };
    }
  }
  return best;
}
