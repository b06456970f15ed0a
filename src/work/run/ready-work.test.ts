import { expect, test } from "vitest";
import { openIn } from "../../../test/support/workspace.ts";
import { graphOfTasks } from "../../model/graph/graph.ts";
import { recordCheckTime } from "../attempts/durations.ts";
import { ReadyWork } from "./ready-work.ts";

test("a task gives way only to a longer chain that a landing is about to free", async () => {
  const { db } = (await openIn()).workspace;
  recordCheckTime(db, 4000);
  const isOutranked = (inMs, { lone = {}, next = {} } = {}) => {
    const common = { kind: "task", status: "open", priority: 2, labels: [], parent: null, dependsOn: [] };
    const tasks = [
      { id: "lone", ...lone },
      { id: "landing", status: "review" },
      { id: "next", dependsOn: ["landing"], ...next },
      { id: "last", dependsOn: ["next"] },
    ].map((task) => ({ ...common, createdAt: "2026-01-01T00:00:00Z", ...task }));
    const ready = new ReadyWork(db, false);
    const [first] = ready.in(graphOfTasks(tasks), ["landing"], true);
    return ready.isSoonOutranked(first.task, { tasks: ["landing"], inMs });
  };
  expect(isOutranked(500)).toBe(true);
  expect(isOutranked(3000)).toBe(false);
  expect(isOutranked(500, { lone: { priority: 1 } })).toBe(false);
  expect(isOutranked(500, { next: { dependsOn: ["landing", "lone"] } })).toBe(false);
});
