import { isGroup } from "../item.ts";
import type { Rule } from "./rules.ts";
import type { Step } from "./steps.ts";

export function applyStatedOrder(rules: Rule[]): void {
  for (const { steps, others } of rules.filter(({ type }) => type === "waits")) {
    for (const { item } of steps)
      item.dependsOn = [...new Set([...item.dependsOn, ...others.map((other) => other.item.key)])];
  }
}

/** Checkboxes run in order, except neighbours marked `[P]`. A section with no stated rule waits for all before it. */
export function applyImpliedOrder(steps: Step[], rules: Rule[]): void {
  const ruled = new Set(rules.filter(({ type, whole }) => type === "waits" && whole).flatMap((rule) => rule.steps));
  const overlaps = rules
    .filter(({ type }) => type === "overlaps")
    .map((rule) => new Set([...rule.steps, ...rule.others]));
  const mayOverlap = (a: Step, b: Step) => overlaps.some((together) => together.has(a) && together.has(b));

  for (const { children } of steps) {
    const sections: Step[] = [];
    let batch: Step[] = [];
    let awaited: Step[] = [];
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
      }
      (isGroup(step.item) ? sections : batch).push(step);
    }
  }
}

function isTicked({ item }: Step): boolean {
  return item.status === "done";
}
