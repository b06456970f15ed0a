import { expect, test } from "vitest";
import { readInput } from "./arguments.ts";

test.each([
  ["update_task", { taskId: "t-1", dependsOn: "t-2, t-3" }, { task_id: "t-1", depends_on: ["t-2", "t-3"] }],
  [
    "update_task",
    { id: 12, priority: "High", status: "Canceled" },
    { task_id: "12", priority: 1, status: "cancelled" },
  ],
  ["update_task", { depends_on: '["t-2"]', at: "A,b.ts:2" }, { depends_on: ["t-2"], at: ["A,b.ts:2"] }],
  ["update_task", { depends_on: ["", null], priority: "0", note: null }, { depends_on: [], priority: 0 }],
  ["add_task", { title: " [1] ", labels: "2024", at: "[]" }, { title: " [1] ", labels: ["2024"], at: [] }],
  ["list_tasks", { status: "in-progress", page: "2" }, { status: "in_progress", page: 2 }],
  ["list_tasks", { status: "ALL" }, { status: "all" }],
  ["review_task", { verdict: "Accept" }, { verdict: "accept" }],
  ["background_task", { prompt: "true", fork: "false" }, { prompt: "true", fork: false }],
  ["background_output", { id: "s-1", wait: "5" }, { session_id: "s-1", wait: 5 }],
])("%s takes %j as it was meant", (name, given, meant) => {
  expect(readInput(name, given)).toEqual(meant);
});

test.each([
  ["add_task", {}, "title: It is required. add_task takes title,"],
  ["add_task", { title: "x", priority: "soon" }, '"soon" is not a priority'],
  ["add_task", { title: "x", labels: "['a', 'b']" }, "labels: Invalid input: expected array"],
  ["get_task", { id: "t-1", task_id: "t-2" }, 'Unrecognized key: "id"'],
  ["get_task", { page: "next" }, "page: Invalid input: expected number"],
  ["list_tasks", { status: "pending" }, 'expected one of "ready"|"open"'],
  ["update_task", { status: "completed" }, "For the status done, use complete_task."],
  ["update_task", { status: "in_progress" }, "use claim_task."],
])("%s refuses %j", (name, given, message) => {
  expect(() => readInput(name, given)).toThrow(message);
});
