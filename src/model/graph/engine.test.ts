import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { anyBacklog, designRules, forestBacklog } from "../../../test/support/design-rules.ts";
import { chainsWaiting, criticalPath } from "./chains.ts";
import { concurrency } from "./concurrency.ts";
import { describeCycle, findCycles, findCycleThrough } from "./cycles.ts";
import { explain } from "./explain.ts";
import { buildGraph, graphOfTasks, linksOf } from "./graph.ts";
import { forestOf, progressByParent, tasksIn } from "./outline.ts";
import { isRunComplete, updateStatus } from "./progress.ts";
import { isReady, nextAvailable } from "./readiness.ts";

const GIB = 1024 ** 3;
const ROOMY = { cpus: 64, freeMemory: 256 * GIB };
const ids = (tasks) => tasks.map(({ id }) => id);
const task = (id, rest = {}) => ({
  id,
  kind: "task",
  status: "open",
  priority: 2,
  createdAt: "2026-01-01T00:00:00Z",
  parent: null,
  dependsOn: [],
  ...rest,
});
const siblings = (count, chained) => [
  task("root", { kind: "project" }),
  ...Array.from({ length: count }, (_, n) =>
    task(`t${n}`, { parent: "root", dependsOn: chained && n > 0 ? [`t${n - 1}`] : [] }),
  ),
];
const forAll = (backlogs, check) =>
  fc.assert(
    fc.property(backlogs, (tasks) => void check(graphOfTasks(tasks), designRules(tasks), tasks)),
    { numRuns: 400 },
  );
const acyclic = forestBacklog.filter((tasks) => !designRules(tasks).hasCycle);

describe("against the design's rules", () => {
  test("the same tasks are ready, whatever the links", () => {
    forAll(anyBacklog, (graph, rules, tasks) =>
      expect(ids(nextAvailable(graph)).sort()).toEqual(ids(tasks.filter(rules.isReady))),
    );
  });

  test("they come in the same order", () => {
    forAll(acyclic, (graph, rules) => expect(ids(nextAvailable(graph))).toEqual(ids(rules.order())));
  });

  test("a cycle is found exactly when there is one", () => {
    forAll(forestBacklog, (graph, rules) => expect(chainsWaiting(graph).cycles.length > 0).toBe(rules.hasCycle));
  });

  test("the critical path is a chain, and as long as any", () => {
    forAll(acyclic, (graph, rules) => {
      for (const goal of rules.left) {
        const path = criticalPath(graph, goal.id);
        expect(path.length).toBe(rules.roundOf(goal));
        expect(path.slice(1).every((later, index) => rules.reaches(later, path[index]))).toBe(true);
      }
      expect(criticalPath(graph).length).toBe(Math.max(0, ...rules.left.map(rules.roundOf)));
    });
  });

  test("concurrency is the most tasks that come due together", () => {
    forAll(acyclic, (graph, rules) => {
      const rounds = rules.left.filter(rules.isWork).map(rules.roundOf);
      expect(concurrency(graph, ROOMY)).toBe(
        Math.max(1, ...rounds.map((round) => rounds.filter((other) => other === round).length)),
      );
    });
  });

  test("finishing a task makes ready what the rules say, and leaves the old graph alone", () => {
    forAll(acyclic, (graph, rules, tasks) => {
      for (const { id } of tasks.filter(rules.isReady)) {
        const { graph: next, madeReady } = updateStatus(graph, id, "done");
        const after = [...next.nodes.values()].map((node) => node.task);
        const expected = ids(after.filter(designRules(after).isReady)).filter((other) => !isReady(graph, other));
        expect(ids(madeReady).sort()).toEqual(expected);
        expect(graph.nodes.get(id).task.status).toBe("open");
      }
    });
  });

  test("a run is complete when nothing is ready or under way", () => {
    forAll(anyBacklog, (graph, rules, tasks) =>
      expect(isRunComplete(graph)).toBe(
        !tasks.some((each) => rules.isReady(each) || ["in_progress", "review"].includes(each.status)),
      ),
    );
  });

  test("every open task that is not ready has a cause or a cycle to show", () => {
    forAll(anyBacklog, (graph, rules, tasks) => {
      for (const each of tasks.filter(({ status }) => status === "open")) {
        const { causes, cycles } = explain(graph, each.id);
        expect(causes.length + cycles.length > 0).toBe(!rules.isReady(each));
      }
    });
  });

  test("a tree shows every task once, even when parents loop", () => {
    forAll(anyBacklog, (graph, _rules, tasks) =>
      expect(ids(tasksIn(forestOf(graph, { all: true }))).sort()).toEqual(ids(tasks)),
    );
  });
});

test("a tree's relations give depth, children and dependents, and count once", () => {
  const { nodes } = buildGraph({
    root: "root",
    tasks: [task("root"), task("a"), task("b")],
    relations: [
      { type: "parent", from: "a", to: "root" },
      { type: "parent", from: "b", to: "root" },
      { type: "blocks", from: "a", to: "b" },
      { type: "depends_on", from: "b", to: "a" },
    ],
  });
  expect(nodes.get("root")).toMatchObject({ depth: 0, children: ["a", "b"] });
  expect(nodes.get("a")).toMatchObject({ depth: 1, dependents: ["b"], dependencies: [] });
  expect(nodes.get("b").dependencies).toEqual(["a"]);
});

test.each([
  ["ten chained siblings", true, ROOMY, 1],
  ["ten independent siblings", false, ROOMY, 10],
  ["two CPUs", false, { ...ROOMY, cpus: 2 }, 4],
  ["little memory", false, { ...ROOMY, freeMemory: 1.5 * GIB }, 3],
  ["no memory", false, { ...ROOMY, freeMemory: 0 }, 1],
  ["heavy attempts", false, { ...ROOMY, cpus: 4, weight: 4 }, 2],
  ["an explicit limit on a small machine", false, { cpus: 1, freeMemory: 0, jobs: 6 }, 6],
])("concurrency with %s", (_name, chained, capacity, expected) => {
  expect(concurrency(graphOfTasks(siblings(10, chained)), capacity)).toBe(expected);
});

test("a parent that depends on its child is redundant, and a child that depends on its ancestor is a cycle", () => {
  const redundant = graphOfTasks([task("p", { dependsOn: ["c"] }), task("c", { parent: "p" })]);
  expect(ids(nextAvailable(redundant))).toEqual(["c"]);
  expect(findCycles(linksOf(redundant), ["p", "c"])).toEqual([]);
  const circular = graphOfTasks([task("p"), task("c", { parent: "p", dependsOn: ["p"] })]);
  expect(findCycleThrough(linksOf(circular), "c")).toEqual(["c", "p", "c"]);
});

test("a project closes with its last child and reopens with it, but any other parent becomes ready", () => {
  const graph = graphOfTasks([task("top"), task("p", { kind: "project", parent: "top" }), task("c", { parent: "p" })]);
  const { graph: closed, madeReady } = updateStatus(graph, "c", "done");
  expect([closed.nodes.get("p").task.status, ids(madeReady)]).toEqual(["done", ["top"]]);
  expect(progressByParent(closed).get("top")).toEqual({ finished: 1, total: 1 });
  expect(updateStatus(closed, "c", "open").graph.nodes.get("p").task.status).toBe("open");
});

test("a chain of 100,000 tasks overflows no stack, and as a cycle is described briefly", () => {
  const tasks = siblings(100_000, true);
  const graph = graphOfTasks(tasks);
  expect(criticalPath(graph).length).toBe(100_000);
  expect(explain(graph, "t99999").causes).toEqual(["t0"]);
  tasks[1].dependsOn = ["t99999"];
  expect(describeCycle(findCycleThrough(linksOf(graphOfTasks(tasks)), "t0")).length).toBeLessThan(300);
});
