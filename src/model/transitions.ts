import { CoppiceError } from "./errors.ts";
import type { Kind, Status } from "./task.ts";

interface Transition {
  from: readonly Status[];
  to: Status;
}

const ACTIVE = ["open", "in_progress", "review"] as const;

/** Every way in which a status may change. */
export const TRANSITIONS = {
  claim: { from: ["open"], to: "in_progress" },
  release: { from: ["in_progress"], to: "open" },
  submit: { from: ["in_progress"], to: "review" },
  accept: { from: ["review"], to: "done" },
  reject: { from: ["review"], to: "open" },
  done: { from: ACTIVE, to: "done" },
  block: { from: ACTIVE, to: "blocked" },
  fail: { from: ACTIVE, to: "failed" },
  cancel: { from: [...ACTIVE, "blocked", "failed"], to: "cancelled" },
  reopen: { from: ["done", "cancelled", "blocked", "failed"], to: "open" },
} as const satisfies Record<string, Transition>;

export type Verb = keyof typeof TRANSITIONS;

export function verbsFrom(status: Status): Verb[] {
  const table = Object.entries(TRANSITIONS) as [Verb, Transition][];
  return table.filter(([, { from }]) => from.includes(status)).map(([verb]) => verb);
}

/** The status that `verb` leads to, or a refusal that lists what is possible instead. */
export function nextStatus(task: { id: string; status: Status }, verb: Verb): Status {
  const possible = verbsFrom(task.status);
  if (possible.includes(verb)) return TRANSITIONS[verb].to;
  throw new CoppiceError(
    "invalid_transition",
    `Cannot ${verb === "done" ? "finish" : verb} ${task.id}: it is ${task.status}. From there you can use: ${possible.join(", ")}.`,
  );
}

/** A project closes by itself when its last child finishes. Any other parent has its own work still to do. */
export function closesWithChildren(task: { kind: Kind; status: Status }): boolean {
  return task.kind === "project" && verbsFrom(task.status).includes("done");
}

/** Every verb but `claim`, which has rules of its own. */
export type LifecycleVerb = Exclude<Verb, "claim">;
