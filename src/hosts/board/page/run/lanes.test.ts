import { expect, test } from "vitest";
import { lanesOf, ticksWithin } from "./lanes.ts";

const attempt = (id, worker, from, to?) => ({ id, turn: { worker, from, to } });

test("a machine that runs several agents at once has a row for each, and reuses one that is free", () => {
  const attempts = [
    attempt("a", "box-10", 0, 5),
    attempt("c", "box-10", 6),
    attempt("b", "box-10", 1, 8),
    attempt("d", "box-10", 8, 9),
    attempt("e", "box-2", 0, 9),
  ];
  const ids = (rows) => rows.map((bars) => bars.map(({ attempt }) => attempt.id).join(""));
  expect(lanesOf(attempts, 20).map(([worker, rows]) => [worker, ids(rows)])).toEqual([
    ["box-2", ["e"]],
    ["box-10", ["ac", "bd"]],
  ]);
});

test("the axis has a few round ticks", () => {
  expect(ticksWithin(29_000)).toEqual([0, 5000, 10_000, 15_000, 20_000, 25_000]);
  expect(ticksWithin(30 * 24 * 3_600_000)).toHaveLength(4);
});
