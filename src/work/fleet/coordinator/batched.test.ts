import { expect, it } from "vitest";
import { batched } from "./batched.ts";

it("gathers what is asked for during a trip into the next, and fails only those on the trip that failed", async () => {
  const trips = [];
  const later = [];
  const ask = batched(async (items) => {
    trips.push(items);
    if (trips.length > 1) return;
    later.push(ask("c"), ask("d", "e"));
    throw new Error("Refused");
  });
  const first = await Promise.allSettled([ask("a"), ask("b")]);
  await Promise.all(later);
  expect(first.map(({ status }) => status)).toEqual(["rejected", "rejected"]);
  expect(trips).toEqual([
    ["a", "b"],
    ["c", "d", "e"],
  ]);
});
