import { expect, test } from "vitest";
import { openIn } from "../../../test/support/workspace.ts";
import { graphOfTasks } from "../../model/graph/graph.ts";
import { nextAvailable } from "../../model/graph/readiness.ts";
import { insertAttempt } from "../../platform/store/attempts.ts";
import { durationsIn, recordCheckTime } from "./durations.ts";

const MINUTE = 60_000;

/** `turns` are the minutes that earlier tasks took, by label. A chain of two quick tasks competes with one slow one. */
async function firstAfter(turns: Record<string, number[]>, checkMinutes = 0) {
  const { db } = (await openIn()).workspace;
  const task = (id, label, more = {}) => ({
    ...{ id, labels: [label], kind: "task", status: "open", priority: 2, parent: null, dependsOn: [] },
    ...{ createdAt: "2026-01-01T00:00:00Z", ...more },
  });
  const tasks = [task("chain", "quick"), task("after", "quick", { dependsOn: ["chain"] }), task("lone", "slow")];
  for (const [label, times] of Object.entries(turns)) {
    for (const [index, minutes] of times.entries()) {
      const id = `${label}-${index}`;
      tasks.push(task(id, label, { status: "done" }));
      const facts = { turn: { from: 0, to: minutes * MINUTE }, work: { commit: "c" }, endedAt: 1 };
      insertAttempt(db, { id, task: id, tasks: [id], role: "work", number: 1, ...facts });
    }
  }
  recordCheckTime(db, checkMinutes * MINUTE);
  const graph = graphOfTasks(tasks);
  return nextAvailable(graph, durationsIn(db, graph))[0].id;
}

test("the most time ahead goes first, once enough is known of how long such tasks and the check take", async () => {
  const turns = { quick: [1, 1, 2, 1], slow: [9, 10, 12] };
  expect(await firstAfter({})).toBe("chain");
  expect(await firstAfter({ ...turns, slow: [9, 10] })).toBe("chain");
  expect(await firstAfter(turns)).toBe("lone");
  expect(await firstAfter(turns, 10)).toBe("chain");
});
