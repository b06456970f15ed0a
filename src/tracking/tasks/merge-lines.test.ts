import fc from "fast-check";
import { expect, test } from "vitest";
import { mergeLines } from "./merge-lines.ts";

const text = (paragraphs) => paragraphs.split(" ").join("\n\n");

test.each([
  ["different paragraphs", "a b c", "A b c", "a b C", "A b C", "A b C"],
  ["a change and an addition after it", "a", "A", "a t", "A t", "A t"],
  ["two additions at the end", "a", "a m", "a t", "a t m", "a t m"],
  ["the same addition", "a", "a b", "a b", "a b", "a b"],
  ["a removal and a change", "a b c", "b c", "a b C", "b C", "b C"],
  ["one paragraph in two ways", "a b c", "A m c", "a t C", "A m C", "A t C"],
])("it merges %s", (_, base, mine, theirs, ifMine, ifTheirs) => {
  const merged = (winner) => mergeLines(text(base), { mine: text(mine), theirs: text(theirs) }, winner);
  expect([merged("mine"), merged("theirs")]).toEqual([text(ifMine), text(ifTheirs)]);
});

test("a side that changed nothing, or the same, takes nothing from the other", () => {
  const lines = fc.array(fc.constantFrom("a", "b", "c", ""), { maxLength: 8 }).map((each) => each.join("\n"));
  fc.assert(
    fc.property(lines, lines, fc.constantFrom("mine", "theirs"), (base, mine, winner) => {
      for (const theirs of [base, mine]) expect(mergeLines(base, { mine, theirs }, winner)).toBe(mine);
    }),
  );
});
