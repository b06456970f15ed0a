import { ChevronRight } from "lucide-preact";
import type { JSX } from "preact";
import type { PlanNode } from "../../../../app/queries/plan.ts";
import { adjust, route } from "../state/route.ts";

/** An address has only so much room, so the oldest choices are forgotten. */
const MOST_REMEMBERED = 100;

export function foldsInAddress(): { open: string[]; shut: string[] } {
  return { open: route.value.params.getAll("open"), shut: route.value.params.getAll("shut") };
}

export function setOpen({ card: { id }, progress }: PlanNode, isOpen: boolean): void {
  if (!progress) return;
  const { open, shut } = foldsInAddress();
  const listed = (ids: string[], hasIt: boolean) =>
    [...ids.filter((other) => other !== id), ...(hasIt ? [id] : [])].slice(-MOST_REMEMBERED);
  adjust({ open: listed(open, isOpen), shut: listed(shut, !isOpen) });
}

export function FoldButton({ node }: { node: PlanNode }): JSX.Element {
  const isOpen = node.inside !== null;
  return (
    <button
      type="button"
      class="plain fold"
      aria-label={`Subtasks of ${node.card.title}`}
      aria-expanded={isOpen}
      onClick={() => setOpen(node, !isOpen)}
    >
      <ChevronRight />
    </button>
  );
}
