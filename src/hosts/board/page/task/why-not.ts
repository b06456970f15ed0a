import type { Card } from "../../../../app/queries/cards.ts";
import type { TaskView } from "../../../../app/queries/task-view.ts";
import type { Standing, Status } from "../../../../model/task.ts";
import { TRANSITIONS, type Verb } from "../../../../model/transitions.ts";
import { STANDING_NAMES } from "../parts/words.ts";

const anyOf = new Intl.ListFormat("en", { type: "disjunction" });

/** Why a verb is not on offer. `view` names what a waiting task waits for. */
export function whyNot(card: Card, verb: Verb, view?: TaskView): string {
  if (verb === "claim" && card.standing === "waiting") return whyItWaits(view);
  if (verb === "done" && card.status === "review") return "Accept it instead.";
  return `Only a task that is ${anyOf.format(TRANSITIONS[verb].from.map(nameOf))}.`;
}

/** Why no verb takes a card to a column. */
export function whyNotTo(card: Card, column: Standing, view?: TaskView): string {
  if (card.standing === "waiting" && (column === "ready" || column === "in_progress")) return whyItWaits(view);
  if (column === "waiting") return "A task waits only for other tasks. Edit it to name them.";
  const from = Object.values(TRANSITIONS).flatMap((step): readonly Status[] => (step.to === column ? step.from : []));
  return `Only a task that is ${anyOf.format([...new Set(from)].map(nameOf))} can, and this one is ${nameOf(card.status)}.`;
}

function whyItWaits(view: TaskView | undefined): string {
  const { holds = [], reasons = [] } = view?.why ?? {};
  const more = holds.length - reasons.length;
  return `It ${reasons.join(", and ") || "is waiting"}${more > 0 ? `, and ${more} more` : ""}.`;
}

function nameOf(status: Status): string {
  return status === "open" ? status : STANDING_NAMES[status].toLowerCase();
}
