import { isGroup } from "../item.ts";
import { hasOpenWork, nextAwaited, type StatedGraph } from "./graph.ts";
import type { Rule } from "./rules.ts";
import type { ChecklistStep } from "./steps.ts";

/** Past this many, later sections wait for the earlier ones through another, or the links would grow as a square. */
const MOST_DIRECT = 20;
const OPTIONAL_PRIORITY = 3;

export function applyStatedOrder(rules: Rule[]): void {
  for (const { steps, others } of rules.filter(({ type }) => type === "waits")) {
    for (const { item } of steps) item.dependsOn = [...new Set([...item.dependsOn, ...others.map(keyOf)])];
  }
}

export function applyGraph(graph: StatedGraph): void {
  for (const [{ item }, others] of graph) item.dependsOn = [...new Set([...item.dependsOn, ...others.map(keyOf)])];
}

/** A graph orders the steps that it names. One that it leaves out, such as a checkpoint, waits for those above it. */
export function applyOrderAround(graph: StatedGraph, { children }: ChecklistStep): void {
  const isNamed = (step: ChecklistStep): boolean => graph.has(step) || step.children.some(isNamed);
  const first = children.findIndex(isNamed);
  const leading = (first < 0 ? [] : children.slice(0, first)).filter(hasOpenWork);
  let above: ChecklistStep[] = [];
  for (const step of children) {
    step.item.impliedAfter = (isNamed(step) ? leading : above).map(keyOf);
    above = isNamed(step) ? [...above, step].filter(({ optional }) => !optional) : nextAwaited(above, [step]);
    applyOrderAround(graph, step);
  }
}

/** A parent waits for its children, so an optional task stands apart from its own, and keeps what it waited for there. */
export function setOptionalApart([plan, ...steps]: ChecklistStep[]): void {
  for (const { item, parent } of steps.filter(({ optional }) => optional)) {
    item.labels.push("optional");
    item.priority = OPTIONAL_PRIORITY;
    if (!parent || parent === plan || parent.optional) continue;
    item.parent = plan?.item.key ?? null;
    item.description = `${item.description}\n\nThis is an optional part of "${parent.item.title}".`.trimStart();
    if (parent.item.kind !== "project") item.impliedAfter.push(keyOf(parent));
    for (let above: ChecklistStep | undefined = parent; above; above = above.parent)
      item.impliedAfter.push(...above.item.dependsOn, ...above.item.impliedAfter);
  }
}

/** Checkboxes run in order, except neighbours marked `[P]`. A section with no stated rule waits for all before it. */
export function applyImpliedOrder(steps: ChecklistStep[], rules: Rule[]): void {
  const ruled = new Set(rules.filter(({ type, whole }) => type === "waits" && whole).flatMap((rule) => rule.steps));
  const overlaps = rules
    .filter(({ type }) => type === "overlaps")
    .map(({ steps, others }) => [new Set(steps), new Set(others)] as const);
  const mayOverlap = (a: ChecklistStep, b: ChecklistStep) =>
    overlaps.some(([these, those]) => (these.has(a) && those.has(b)) || (these.has(b) && those.has(a)));

  for (const { children } of steps) {
    let sections: ChecklistStep[] = [];
    let batch: ChecklistStep[] = [];
    let awaited: ChecklistStep[] = [];
    for (const step of children) {
      const joins =
        !isGroup(step.item) && batch.every((other) => (step.parallel && other.parallel) || mayOverlap(step, other));
      if (!joins && batch.length > 0) {
        awaited = nextAwaited(awaited, batch);
        batch = [];
      }
      if (!isGroup(step.item) || !ruled.has(step)) {
        const earlier = sections.filter((other) => !(step.parallel && other.parallel) && !mayOverlap(step, other));
        step.item.impliedAfter = [...earlier, ...awaited].map(keyOf);
        if (isGroup(step.item) && !step.optional && earlier.length >= MOST_DIRECT) {
          const covered = new Set(hasOpenWork(step) ? earlier : earlier.filter((other) => !hasOpenWork(other)));
          sections = sections.filter((other) => !covered.has(other));
        }
      }
      if (!step.optional) (isGroup(step.item) ? sections : batch).push(step);
    }
  }
}

function keyOf({ item }: ChecklistStep): string {
  return item.key;
}
