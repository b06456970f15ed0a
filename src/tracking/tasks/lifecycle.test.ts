import { statSync } from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
import { ids, openIn, refusal } from "../../../test/support/workspace.ts";
import { STATUSES } from "../../model/task.ts";
import { writeState } from "../../platform/store/state.ts";
import { claimNext, claimTask } from "./claim.ts";
import { addNote, promoteDraft } from "./edit.ts";
import { transition } from "./lifecycle.ts";
import { readyIds } from "./read.ts";

const HOUR = 3_600_000;

function advanceClock(milliseconds) {
  vi.setSystemTime(Date.now() + milliseconds);
  onTestFinished(() => void vi.useRealTimers());
}

test("each verb does what the design's table says from each status, and none touches the file", async () => {
  const { workspace, repo, add, show, file } = await openIn();
  const active = ["open", "in_progress", "review"];
  const table = {
    claim: [["open", "in_progress"], "in_progress"],
    release: [["in_progress"], "open"],
    submit: [["in_progress"], "review"],
    accept: [["review"], "done"],
    reject: [["review"], "open"],
    done: [active, "done"],
    block: [active, "blocked"],
    fail: [active, "failed"],
    cancel: [[...active, "blocked", "failed"], "cancelled"],
    reopen: [["done", "cancelled", "blocked", "failed"], "open"],
  };
  const id = add("Task");
  const changedAt = () => statSync(repo.path(file(id)), { bigint: true }).ctimeNs;
  const written = changedAt();

  for (const [verb, [from, to]] of Object.entries(table)) {
    for (const status of STATUSES) {
      writeState(workspace.db, id, {
        status,
        assignee: "tester",
        leaseUntil: null,
        resolution: null,
        updatedAt: show(id).history.length + Date.now(),
      });
      const apply = () =>
        verb === "claim"
          ? claimTask(workspace, id, { message: "Why" })
          : transition(workspace, id, verb, { message: "Why" });
      if (from.includes(status)) apply();
      else expect(refusal(apply).code).toBe("invalid_transition");
      const after = show(id);
      expect(after.status, `${verb} from ${status}`).toBe(from.includes(status) ? to : status);
      if (after.status !== status) {
        expect(after.resolution).toBe("Why");
        expect(after.history).toContainEqual(
          expect.objectContaining({ actor: "tester", event: verb, from: status, to, message: "Why" }),
        );
      }
    }
  }
  addNote(workspace, id, "A note");
  expect(changedAt()).toBe(written);
});

test("a refused claim names the holder or the blocker, and only force overrules a holder", async () => {
  const { workspace, add, as } = await openIn();
  const first = add("First");
  const second = add("Second", { dependsOn: [first] });
  claimTask(as("first-agent"), first);
  expect(refusal(() => claimTask(workspace, first))).toEqual({
    code: "held",
    message: expect.stringContaining("first-agent"),
  });
  expect(refusal(() => claimTask(workspace, second))).toEqual({
    code: "not_ready",
    message: expect.stringContaining(first),
  });
  expect(refusal(() => claimNext(workspace)).code).toBe("nothing_ready");
  expect(refusal(() => transition(workspace, first, "done")).code).toBe("held");
  expect(ids(transition(workspace, first, "done", { force: true }).madeReady)).toEqual([second]);
});

test("a lease is renewed by claiming again, runs out, and then a late result is refused", async () => {
  const { workspace, add, as, show } = await openIn();
  const id = add("Task");
  claimTask(workspace, id, { leaseMs: HOUR });
  advanceClock(0.9 * HOUR);
  claimTask(workspace, id, { leaseMs: HOUR });
  advanceClock(0.9 * HOUR);
  expect(show(id).status).toBe("in_progress");
  advanceClock(0.2 * HOUR);
  expect(readyIds(workspace)).toEqual([id]);
  expect(refusal(() => transition(workspace, id, "done")).code).toBe("stale");

  claimTask(as("other"), id);
  expect(refusal(() => transition(workspace, id, "done")).code).toBe("held");
  transition(as("other"), id, "release");
  expect(refusal(() => transition(workspace, id, "done")).code).toBe("stale");
  claimTask(workspace, id);
  expect(transition(workspace, id, "done").task.status).toBe("done");
});

test("feedback reaches the next holder, and acceptance keeps what was submitted", async () => {
  const { workspace, add, as, show } = await openIn();
  const id = add("Task");
  claimTask(workspace, id);
  transition(workspace, id, "submit", { message: "First try" });
  transition(as("reviewer"), id, "reject", { message: "It needs a test" });
  claimTask(workspace, id);
  expect(show(id).resolution).toBe("It needs a test");
  transition(workspace, id, "submit", { message: "Tested" });
  transition(as("reviewer"), id, "accept");
  expect(show(id)).toMatchObject({ status: "done", resolution: "Tested", assignee: "tester" });
});

test("projects close with their last task, and reopen when there is work under them again", async () => {
  const { workspace, add, show } = await openIn();
  const outer = add("Outer", { kind: "project" });
  const inner = add("Inner", { kind: "project", parent: outer });
  const task = add("Task", { parent: inner });
  const later = add("Later", { dependsOn: [outer] });
  expect(refusal(() => transition(workspace, outer, "done")).code).toBe("unfinished_children");
  const { closed, madeReady } = transition(workspace, task, "done");
  expect([ids(closed), ids(madeReady)]).toEqual([[inner, outer], [later]]);

  transition(workspace, task, "reopen");
  expect(readyIds(workspace)).toEqual([task]);
  transition(workspace, task, "done");
  add("Forgotten", { parent: inner });
  expect(show(outer).status).toBe("open");
});

test("cancelling takes the unfinished descendants along", async () => {
  const { workspace, add, show } = await openIn();
  const top = add("Top");
  const middle = add("Middle", { parent: top });
  const [finished, open] = [add("Finished", { parent: middle }), add("Open", { parent: middle })];
  transition(workspace, finished, "done");
  transition(workspace, top, "cancel");
  expect([top, middle, open, finished].map((id) => show(id).status)).toEqual([
    "cancelled",
    "cancelled",
    "cancelled",
    "done",
  ]);
});

test("nothing under a draft or a blocked task is ready, and a project with no tasks is", async () => {
  const { workspace, add } = await openIn();
  const draft = add("Idea", { kind: "draft" });
  const grandchild = add("Grandchild", { parent: add("Child", { parent: draft }) });
  const empty = add("Empty", { kind: "project" });
  expect(readyIds(workspace)).toEqual([empty]);
  expect(promoteDraft(workspace, draft).kind).toBe("project");
  expect(readyIds(workspace, { under: draft })).toEqual([grandchild]);
  transition(workspace, draft, "block");
  expect(readyIds(workspace)).toEqual([empty]);
});
