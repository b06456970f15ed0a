import { CoppiceError } from "../../model/errors.ts";
import { descendantsOf } from "../../model/graph/links.ts";
import type { Moved } from "../../model/requests.ts";
import type { Task } from "../../model/task.ts";
import { type LifecycleVerb, TRANSITIONS } from "../../model/transitions.ts";
import { claimNext, claimTask } from "../../tracking/tasks/claim.ts";
import { storedLinks } from "../../tracking/tasks/freshness.ts";
import { checkedMessage, transition } from "../../tracking/tasks/lifecycle.ts";
import { isTrackerId } from "../../tracking/trackers/source.ts";
import { giveUp, giveVerdict, isOwnTask, reminderFor, submitWork, taskFor } from "../../work/attempts/agent-reports.ts";
import { isVerdictOnWork, moveTasks, mustWait } from "../../work/attempts/verdicts.ts";
import { type Context, EVERYONE, operation, refusalFor, UNBOUND } from "./operation.ts";
import { attemptOf, isFreeWith, isUnder, requireMayForce, requireOwnStore, taskMeantBy } from "./permissions.ts";
import { filterShape } from "./reading.ts";

const VERBS = Object.keys(TRANSITIONS).filter((verb) => verb !== "claim") as LifecycleVerb[];

/** With no id, it takes the best ready task that matches. */
export const claim = operation({
  name: "claim",
  callers: [...UNBOUND, "work"],
  input: (z) => ({
    id: z.string().optional(),
    leaseMs: z.number().positive().optional(),
    message: z.string().optional(),
    ...filterShape(z),
  }),
  run(context, { id: reference, ...options }): Task {
    const { workspace, caller } = context;
    const attempt = attemptOf(context);
    if (!attempt)
      return reference === undefined ? claimNext(workspace, options) : claimTask(workspace, reference, options);
    // The run has claimed for it all that it is to do.
    const id = taskMeantBy(context, reference ?? attempt.task);
    if (isOwnTask(attempt, id) || isUnder(context, id, attempt.task)) return taskFor(workspace, attempt, id);
    throw refusalFor(caller, `claim ${id}`, `Your task is ${attempt.task}.`);
  },
});

/** Applies any other verb. For a person, `accept` checks and lands whatever work a run has left. */
export const move = operation({
  name: "move",
  callers: EVERYONE,
  input: (z) => ({
    ids: z.array(z.string()),
    verb: z.enum(VERBS),
    message: z.string().optional(),
    force: z.boolean().optional(),
    commit: z.string().optional(),
  }),
  waits: ({ workspace }, { ids, verb, force }) => mustWait(workspace, ids, verb, { force }),
  run(context, { ids, verb, ...options }, { signal }): Moved[] | Promise<Moved[]> {
    const { workspace, caller } = context;
    if (options.commit !== undefined && !/^[\da-f]{4,64}$/i.test(options.commit))
      throw new CoppiceError("usage", `"${options.commit}" is not a commit's id. Give at least its first four digits.`);
    requireMayForce(context, options.force);
    if (caller.role === "session") {
      for (const id of ids.filter(isTrackerId)) requireOwnStore(context, id);
      if (isVerdictOnWork(workspace, ids, verb))
        throw refusalFor(caller, `${verb} the work of a run`, "That waits for a person.");
    }
    if (caller.task === undefined) return moveTasks(workspace, ids, verb, { ...options, signal });
    const message = checkedMessage(options.message);
    return workspace.db.transaction(() =>
      ids.map((reference) => ({
        task: moveAsAgent(context, taskMeantBy(context, reference), verb, message),
        madeReady: [],
        closed: [],
      })),
    );
  },
});

/** What a verb means from an agent that was given a task. Its word finishes nothing. */
function moveAsAgent(context: Context, id: string, verb: LifecycleVerb, message: string | undefined): Task {
  const { workspace, caller } = context;
  const attempt = attemptOf(context);
  const isOwn = attempt !== undefined && isOwnTask(attempt, id);
  const finishes = verb === "done" || verb === "accept" || verb === "submit";

  if (attempt && caller.role === "review") {
    if (isOwn && (verb === "accept" || verb === "reject")) return giveVerdict(workspace, attempt, id, verb, message);
    throw refusalFor(caller, `${verb === "done" ? "finish" : verb} ${id}`, `Accept or reject ${attempt.task}.`);
  }
  if (attempt && finishes && (isOwn || isUnder(context, id, attempt.task)))
    return submitWork(workspace, attempt, id, message);
  if (attempt && isOwn) {
    if (verb === "block" || verb === "fail") return giveUp(workspace, attempt, id, verb, message);
    throw refusalFor(caller, `${verb} the work that it was given`, 'Use "done" or "block", with a message.');
  }
  const reached = verb === "cancel" ? [id, ...descendantsOf(storedLinks(workspace), id)] : [id];
  const barred = finishes ? id : reached.find((each) => !isFreeWith(context, each));
  if (barred === undefined) return transition(workspace, id, verb, { message }).task;
  throw refusalFor(caller, `${finishes ? "finish" : verb} ${barred}`, "Add a note to it instead.");
}

/** Made for a worker as it would end its turn. It gives what that is to be asked first, if anything. */
export const remind = operation({
  name: "reminder",
  callers: ["work"],
  input: () => ({}),
  run(context) {
    const attempt = attemptOf(context);
    return attempt && reminderFor(context.workspace, attempt);
  },
});
