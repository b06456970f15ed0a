import { CoppiceError } from "../../model/errors.ts";
import { isFinished, type Status } from "../../model/task.ts";
import { nextStatus, type Verb } from "../../model/transitions.ts";

/**
 * Holds another tracker's task to Coppice's lifecycle, so that a run never overrules what a person has done to it.
 * Gives the status to write: a task that was to be done stays open if it has just gained a child.
 */
export function allowedStatus(
  task: { id: string; status: Status; heldByOther: boolean },
  wanted: Status,
  children: { status: Status }[],
): Status {
  const { id } = task;
  const isClosingParent = wanted === "done" && task.status !== "done" && children.length > 0;
  const to = isClosingParent && !children.every(({ status }) => isFinished(status)) ? "open" : wanted;
  // People start a project to say that its tasks are under way, not to keep it for themselves.
  if (task.heldByOther && !(isClosingParent && to === "done")) {
    throw new CoppiceError("held", `Someone else has started ${id}, so it is left to them.`);
  }
  return verbsBetween(task.status, to).reduce((status, verb) => nextStatus({ id, status }, verb), task.status);
}

/** The transition table refuses what these cannot do, such as claiming a task that was cancelled. */
export function verbsBetween(from: Status, to: Status): Verb[] {
  if (from === to) return [];
  switch (to) {
    case "open":
      return [from === "in_progress" ? "release" : from === "review" ? "reject" : "reopen"];
    case "in_progress":
      return from === "review" ? ["reject", "claim"] : ["claim"];
    case "review":
      return from === "open" ? ["claim", "submit"] : ["submit"];
    case "done":
      return [from === "review" ? "accept" : "done"];
    case "blocked":
      return ["block"];
    case "failed":
      return ["fail"];
    case "cancelled":
      return ["cancel"];
  }
}
