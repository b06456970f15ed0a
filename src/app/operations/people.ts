import { checkedQuestion } from "../../model/question.ts";
import type { Task } from "../../model/task.ts";
import { isTrackerId } from "../../tracking/trackers/source.ts";
import { askPerson, isOwnTask } from "../../work/attempts/agent-reports.ts";
import { takeUnheard } from "../../work/attempts/thread.ts";
import { EVERYONE, operation, PERSON, refusalFor, UNBOUND } from "./operation.ts";
import { attemptOf, requireOwnStore, taskMeantBy } from "./permissions.ts";

const talk = () => import("../../work/people/talk.ts");
const byHand = () => import("../../work/people/by-hand.ts");

/** Blocks a task until a person answers. An agent in a run may ask only on its own task, which is the default. */
export const ask = operation({
  name: "ask",
  callers: [...UNBOUND, "work"],
  input: (z) => ({ id: z.string().optional(), question: z.string(), options: z.array(z.string()).optional() }),
  async run(context, { id: reference = context.caller.task ?? "", question: text, options }): Promise<Task> {
    const question = checkedQuestion(text, options);
    const attempt = attemptOf(context);
    if (!attempt) {
      if (isTrackerId(reference)) requireOwnStore(context, reference);
      return (await talk()).askOn(context.workspace, reference, question);
    }
    const id = taskMeantBy(context, reference);
    if (!isOwnTask(attempt, id)) throw refusalFor(context.caller, `ask on ${id}`, `Your task is ${attempt.task}.`);
    return askPerson(context.workspace, attempt, id, question);
  },
});

export const answer = operation({
  name: "answer",
  callers: PERSON,
  input: (z) => ({ id: z.string(), text: z.string() }),
  run: async ({ workspace }, { id, text }) => (await talk()).answerOn(workspace, id, text),
});

export const tell = operation({
  name: "tell",
  callers: PERSON,
  input: (z) => ({ id: z.string(), text: z.string() }),
  run: async ({ workspace }, { id, text }) => (await talk()).tell(workspace, id, text),
});

/** Made for a worker while it works. It gives what people have said to it since it was last told, if anything. */
export const listen = operation({
  name: "listen",
  callers: ["work"],
  input: () => ({}),
  run: ({ workspace, caller }) => takeUnheard(workspace.db, caller.attempt ?? ""),
});

export const take = operation({
  name: "take",
  callers: PERSON,
  input: (z) => ({ id: z.string() }),
  run: async ({ workspace }, { id }, { signal }) => (await byHand()).take(workspace, id, signal),
});

export const land = operation({
  name: "land",
  callers: PERSON,
  input: (z) => ({ id: z.string() }),
  run: async ({ workspace }, { id }, { signal }) => (await byHand()).landByHand(workspace, id, signal),
});

export const undo = operation({
  name: "undo",
  callers: PERSON,
  input: (z) => ({ id: z.string(), message: z.string() }),
  run: async ({ workspace }, { id, message }, { signal }) =>
    (await import("../../work/people/undo.ts")).undo(workspace, id, message, signal),
});

/** `since` is in milliseconds since the epoch. */
export const report = operation({
  name: "report",
  callers: EVERYONE,
  input: (z) => ({ since: z.number().optional() }),
  run: async ({ workspace }, { since }) => (await import("../../work/people/report.ts")).reportSince(workspace, since),
});

export const clean = operation({
  name: "clean",
  callers: PERSON,
  input: (z) => ({ force: z.boolean().optional(), all: z.boolean().optional() }),
  run: async ({ workspace }, options) => (await import("../../work/people/clean.ts")).clean(workspace, options),
});
