/** The lower of the middle two, if there are two. 0 for no numbers. */
export function median(numbers: number[]): number {
  return numbers.toSorted((a, b) => a - b)[(numbers.length - 1) >> 1] ?? 0;
}
