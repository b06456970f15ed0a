import fc from "fast-check";
import { STATUSES } from "../../src/model/task.ts";

/** Small backlogs with any links at all: cycles, loops of parents and dependencies that do not exist. */
export const anyBacklog = backlogs((_index, size) => fc.nat(size));

/** Links point only to earlier tasks, so parents never loop. A child may still wait for its own ancestor. */
export const forestBacklog = backlogs((index) => fc.nat(index).map((other) => other - 1));

function backlogs(other) {
  return fc.integer({ min: 1, max: 9 }).chain((size) =>
    fc.tuple(
      ...Array.from({ length: size }, (_, index) => {
        const id = other(index, size).map((n) => `t${n}`);
        return fc.record({
          id: fc.constant(`t${index}`),
          kind: fc.constantFrom("task", "task", "task", "task", "project", "project", "draft"),
          status: fc.oneof(
            { weight: 2, arbitrary: fc.constant("open") },
            { weight: 1, arbitrary: fc.constantFrom(...STATUSES) },
          ),
          priority: fc.nat(1),
          createdAt: fc.constant(new Date(1000 * ((index * 7) % 11)).toISOString()),
          parent: fc.option(id, { freq: 2 }),
          dependsOn: fc.oneof(fc.constant([]), fc.uniqueArray(id, { maxLength: 2 })),
        });
      }),
    ),
  );
}

/** The design's rules, stated as plainly as possible and with no thought for speed. */
export function designRules(tasks) {
  const get = (id) => tasks.find((task) => task.id === id);
  const unfinished = (task) => task.status !== "done" && task.status !== "cancelled";
  const children = (task) => tasks.filter(({ parent }) => parent === task.id);
  const lineage = (task, seen = []) =>
    !task || seen.includes(task) ? seen : lineage(get(task.parent), [...seen, task]);
  const isUnder = (task, ancestor) => lineage(task).slice(1).includes(ancestor);

  /** What it or an ancestor depends on. A parent that depends on its own descendant says nothing new. */
  const blockers = (task) =>
    lineage(task).flatMap((member) => member.dependsOn.filter((id) => !isUnder(get(id), member)));
  const waitsFor = (task) => [...children(task), ...blockers(task).flatMap((id) => get(id) ?? [])].filter(unfinished);

  const isReady = (task) =>
    task.status === "open" &&
    waitsFor(task).length === 0 &&
    blockers(task).every(get) &&
    lineage(task).every(({ kind, status }) => kind !== "draft" && status !== "blocked");

  const reaches = (from, to, seen = new Set()) =>
    waitsFor(from).some((next) => next === to || (!seen.has(next) && reaches(next, to, seen.add(next))));
  const left = tasks.filter(unfinished);
  const isWork = (task) => !(task.kind === "project" && children(task).length > 0);
  const waitingOn = (task) =>
    Math.max(
      0,
      ...left.filter((other) => waitsFor(other).includes(task)).map((other) => isWork(other) + waitingOn(other)),
    );
  const roundOf = (task) => isWork(task) + Math.max(0, ...waitsFor(task).map(roundOf));

  return {
    isReady,
    reaches,
    isWork,
    roundOf,
    left,
    hasCycle: left.some((task) => reaches(task, task)),
    /** Only for a backlog with no cycle. */
    order: () =>
      tasks
        .filter(isReady)
        .sort(
          (a, b) =>
            a.priority - b.priority || waitingOn(b) - waitingOn(a) || Date.parse(a.createdAt) - Date.parse(b.createdAt),
        ),
  };
}
