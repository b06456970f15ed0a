import { expect, test } from "vitest";
import { matchTicketId } from "./ids.ts";

test("a part that many ids share names the shortest first, and counts the rest", () => {
  const ids = [...[10, 11, 12, 13, 14, 2].map((child) => `tk:ab-c1.${child}`), "tk:ab-c1"];
  expect(() => matchTicketId(ids, "c1")).toThrow(
    "could be tk:ab-c1 or tk:ab-c1.2 or tk:ab-c1.10 or tk:ab-c1.11 or tk:ab-c1.12 or 2 more.",
  );
});
