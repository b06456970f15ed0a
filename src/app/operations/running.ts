import { resolve } from "node:path";
import type { Answer } from "../../model/call.ts";
import { CoppiceError } from "../../model/errors.ts";
import type { RunSummary } from "../../model/run-summary.ts";
import { rememberEnvironment } from "../../platform/secrets/remembered.ts";
import type { RunEvent } from "../../work/attempts/events.ts";
import type { FleetAddress } from "../../work/fleet/connection.ts";
import type { WorkerEvent } from "../../work/fleet/worker/worker.ts";
import type { RunOptions } from "../../work/run/start.ts";
import { lookAtPullRequests } from "../pull-requests.ts";
import { EVERYONE, type InputOf, operation, PERSON, UNBOUND, type Watcher, type Zod } from "./operation.ts";
import { requireOwnStore } from "./permissions.ts";

function queueShape(z: Zod) {
  return z.object({ url: z.string().optional(), remote: z.string().optional() });
}

function runShape(z: Zod) {
  const text = z.string().regex(/\S/, "It cannot be empty").optional();
  const time = z.number().positive().optional();
  return {
    ...{ root: text, from: text, into: text, agent: text, exec: text, model: text, verify: text, reviewer: text },
    /** With several, or with `root` too, the run is for all that is under any. */
    roots: z.array(z.string()).max(1000).optional(),
    labels: z.array(z.string()).max(100).optional(),
    jobs: z.int().min(1).max(1000).optional(),
    retries: z.int().min(0).max(100).optional(),
    timeoutMs: time,
    idleTimeoutMs: time,
    budgetUsd: z.number().positive().optional(),
    review: z.enum(["agent", "human"]).optional(),
    unchecked: z.boolean().optional(),
    unconfined: z.boolean().optional(),
    grouped: z.boolean().optional(),
    watch: z.boolean().optional(),
    pullRequest: z.boolean().optional(),
    pullRequestPerTask: z.boolean().optional(),
    autoMerge: z.boolean().optional(),
    push: z.boolean().optional(),
    remote: text,
    queue: queueShape(z).optional(),
    /** A fleet may send commits to the remote that the user has not pushed. */
    publish: z.boolean().optional(),
  };
}

export type RunInput = InputOf<ReturnType<typeof runShape>>;

export const run = operation({
  name: "run",
  callers: PERSON,
  input: runShape,
  async run({ workspace, answer }, input, { signal, emit }: Watcher<RunEvent>): Promise<RunSummary> {
    const warn = (message: string) => emit({ type: "notice", message });
    const { queue, agent, exec, model } = input;
    requireOneDelivery(input);
    if (input.unchecked && input.verify !== undefined)
      throw new CoppiceError("usage", "Give a check, or ask for none, but not both.");
    if (agent !== undefined && exec !== undefined)
      throw new CoppiceError("usage", "Give an agent or a command, not both.");
    if (queue && (agent ?? exec ?? model))
      warn("Each worker has its own agent, so --agent, --exec and --model are not used with --queue.");
    const start = await starterFor(input);
    const openExecutor =
      queue && (await queueExecutor({ ...(await addressOf(queue)), publish: input.publish }, answer));
    if (!input.pullRequestPerTask) await lookAtPullRequests({ ...workspace, warn }, signal);
    return start({ ...workspace, warn }, { ...optionsOf(input), openExecutor, answer, signal, onEvent: emit });
  },
});

/** Leaves a run going in a process of its own. */
export const detach = operation({
  name: "run --detach",
  callers: PERSON,
  input: runShape,
  run: async ({ workspace }, input) => (await import("../../work/run/detach.ts")).detachRun(workspace, input),
});

/** Gives the ids of the runs that it ended: this one, or else all. */
export const stop = operation({
  name: "stop",
  callers: PERSON,
  input: (z) => ({ run: z.string().optional() }),
  run: async ({ workspace }, { run }) => (await import("../../work/run/stop.ts")).stopRuns(workspace, run),
});

/** Finds out whether a run could land work, without starting an agent. */
export const check = operation({
  name: "check",
  callers: PERSON,
  input: (z) => {
    const { verify, into, unconfined } = runShape(z);
    return { verify, into, unconfined };
  },
  run: async ({ workspace }, { verify, into, ...input }, { signal }) =>
    (await import("../../work/run/check.ts")).checkTarget(workspace, {
      into,
      settings: { verify, ...sandboxFor(input) },
      signal,
    }),
});

export const preview = operation({
  name: "run --dry-run",
  callers: EVERYONE,
  input: runShape,
  async run(context, input) {
    requireOwnStore(context, input.from);
    const isRemote = input.push || input.pullRequestPerTask;
    return (await import("../../work/run/preview.ts")).previewRun(context.workspace, { ...optionsOf(input), isRemote });
  },
});

/** Gives the ids of the runs that it paused or resumed. */
export const pause = operation({
  name: "pause",
  callers: UNBOUND,
  input: (z) => ({ paused: z.boolean(), run: z.string().optional() }),
  run: async ({ workspace }, { paused, run }) =>
    (await import("../../work/run/control.ts")).setPaused(workspace, paused, run).map(({ id }) => id),
});

export const listWorkers = operation({
  name: "status --queue",
  callers: PERSON,
  input: (z) => ({ queue: queueShape(z) }),
  run: async ({ workspace }, { queue }) =>
    (await import("../../work/fleet/roster.ts")).askForWorkers(workspace, await addressOf(queue)),
});

/** At the first signal it finishes what it has and takes no more. At the second it ends its agents. */
export const work = operation({
  name: "worker",
  callers: PERSON,
  input: (z) => {
    const { agent, exec, model, jobs, unconfined } = runShape(z);
    return { agent, exec, model, jobs, unconfined, queue: queueShape(z) };
  },
  // The tasks are on another machine.
  needsStore: false,
  async run({ options }, { queue, exec, unconfined, ...settings }, { signal, again, emit }: Watcher<WorkerEvent>) {
    rememberEnvironment();
    const address = await addressOf(queue);
    const { runWorker } = await import("../../work/fleet/worker/worker.ts");
    return runWorker({
      ...address,
      cwd: resolve(options.cwd ?? "."),
      exec,
      settings: { ...settings, ...sandboxFor({ unconfined }) },
      drain: signal,
      stop: again ?? signal,
      onEvent: emit,
    });
  },
});

function requireOneDelivery({ push, pullRequest, pullRequestPerTask, autoMerge, grouped, watch }: RunInput): void {
  const refuse = (message: string) => {
    throw new CoppiceError("usage", message);
  };
  if ([push, pullRequest, pullRequestPerTask].filter(Boolean).length > 1)
    refuse("Give only one of --push, --pr and --pr-per-task.");
  if (pullRequest && watch)
    refuse("A run that watches never ends, so it cannot deliver one pull request. Use --pr-per-task.");
  if (autoMerge && !pullRequestPerTask) refuse("--auto-merge goes with --pr-per-task.");
  if (grouped && pullRequestPerTask)
    refuse("--grouped makes one commit of several tasks, so it cannot go with --pr-per-task.");
}

async function starterFor({ push, pullRequest, pullRequestPerTask }: RunInput) {
  if (push) return (await import("../../work/delivery/push.ts")).runAndPush;
  if (pullRequest) return (await import("../../work/delivery/per-run/run.ts")).runForPullRequest;
  if (pullRequestPerTask) return (await import("../../work/delivery/per-task/run.ts")).runForTaskPullRequests;
  return (await import("../../work/run/start.ts")).runTasks;
}

function optionsOf(input: RunInput): Omit<RunOptions, "answer" | "signal" | "onEvent"> {
  const [root, ...otherRoots] = [input.root ?? [], input.roots ?? []].flat();
  const { labels, from, into, exec, grouped, watch, budgetUsd, agent, model, verify, jobs, retries } = input;
  const reviewer = input.reviewer === undefined ? undefined : { agent: input.reviewer };
  const settings = {
    agent,
    model,
    verify,
    jobs,
    retries,
    timeout: input.timeoutMs,
    idleTimeout: input.idleTimeoutMs,
    ...sandboxFor(input),
    reviewer,
  };
  return {
    root,
    otherRoots,
    labels,
    from,
    into,
    exec,
    unchecked: input.unchecked,
    remote: input.remote,
    autoMerge: input.autoMerge,
    grouped,
    watch,
    budgetUsd,
    settings,
    review: input.review ?? (reviewer && "agent"),
  };
}

function sandboxFor({ unconfined }: Pick<RunInput, "unconfined">): { sandbox?: null } {
  return unconfined ? { sandbox: null } : {};
}

async function addressOf({ url, remote }: Partial<FleetAddress>): Promise<FleetAddress> {
  return { url: (await import("../../work/fleet/address.ts")).takeDatabaseUrl(url), remote };
}

async function queueExecutor(
  address: FleetAddress & Pick<RunInput, "publish">,
  answer: Answer,
): Promise<RunOptions["openExecutor"]> {
  const { openQueueExecutor } = await import("../../work/fleet/coordinator/queue-executor.ts");
  return (run) => openQueueExecutor(run, address, answer);
}
