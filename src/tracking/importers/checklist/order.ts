import { isGroup } from "../item.ts";
import type { Rule } from "./rules.ts";
import type { ChecklistStep } from "./steps.ts";

/** Past this many, later sections wait for the earlier ones through another, or the links would grow as a square. */
const MOST_DIRECT = 20;

export function applyStatedOrder(rules: Rule[]): void {
  for (const { steps, others } of rules.filter(({ type }) => type === "waits")) {
    for (const { item } of steps)
      item.dependsOn = [...new Set([...item.dependsOn, ...others.map((other) => other.item.key)])];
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
        // A ticked box holds nothing up, so it cannot stand in for the open ones before it.
        awaited = batch.every(isTicked) ? [...awaited.filter((earlier) => !isTicked(earlier)), ...batch] : batch;
        batch = [];
      }
      if (!isGroup(step.item) || !ruled.has(step)) {
        const earlier = sections.filter((other) => !(step.parallel && other.parallel) && !mayOverlap(step, other));
        step.item.impliedAfter = [...earlier, ...awaited].map(({ item }) => item.key);
        if (isGroup(step.item) && earlier.length >= MOST_DIRECT) {
          const covered = new Set(hasOpenWork(step) ? earlier : earlier.filter((other) => !hasOpenWork(other)));
          sections = sections.filter((other) => !covered.has(other));
        }
      }
      (isGroup(step.item) ? sections : batch).push(step);
    }
  }
}

function isTicked({ item }: ChecklistStep): boolean {
  return item.status === "done";
}

function hasOpenWork(step: ChecklistStep): boolean {
  return isGroup(step.item) ? step.children.some(hasOpenWork) : !isTicked(step);
}
