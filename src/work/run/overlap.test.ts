import { expect, test } from "vitest";
import { overlap } from "./overlap.ts";

const lines = (startLine, endLine, path = "src/a.ts") => ({ path, startLine, endLine });

test.each([
  [lines(1, 5), lines(5, 9), true],
  [lines(1, 5), lines(6, 9), false],
  [lines(6, 9), { path: "src/a.ts" }, true],
  [lines(6, 9), lines(1, 2, "src/"), true],
  [{ path: "src-old/a.ts" }, { path: "src/" }, false],
])("%j and %j overlap: %s", (a, b, expected) => {
  expect([overlap([a], [b]), overlap([b], [a])]).toEqual([expected, expected]);
});
