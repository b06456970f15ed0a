import { resolve } from "node:path";
import { openClient } from "../../app/client.ts";
import { claim, move } from "../../app/operations/lifecycle.ts";
import type { Operation } from "../../app/operations/operation.ts";
import { tree } from "../../app/operations/overviews.ts";
import { answer, ask, land, report, take, tell, undo } from "../../app/operations/people.ts";
import { list, locate, show } from "../../app/operations/reading.ts";
import { run, stop } from "../../app/operations/running.ts";
import { archive, init, sync } from "../../app/operations/upkeep.ts";
import { add, addBlockers, edit, note, promote, remove, removeBlockers } from "../../app/operations/writing.ts";
import { callNow } from "../../app/pipe-client.ts";
import type { RunEvent } from "../../app/results.ts";
import { endingOf } from "../../model/attempt-state.ts";
import { CoppiceError, hasCode } from "../../model/errors.ts";
import type { ListOptions, TransitionOptions } from "../../model/requests.ts";
import type { Task } from "../../model/task.ts";
import type { Project, ProjectOptions, VerdictOptions } from "./project.ts";

/** Opens the project around `folder`, which may be any subfolder or worktree of its repository. */
export async function openProject(folder = ".", given: ProjectOptions = {}): Promise<Project> {
  const options = { ...given, cwd: resolve(folder) };
  const client = openClient(options);
  const now = <Input, Output>(operation: Operation<Input, Output, never>, input: NoInfer<Input>) =>
    callNow(client, options, operation, input);
  const listed = (query: "list" | "ready" | "search", filter: ListOptions = {}, text?: string): Task[] =>
    JSON.parse(now(list, { query, text, filter }));
  const decide =
    (verb: "accept" | "reject") =>
    async (id: string, { message, commit, signal }: VerdictOptions = {}) =>
      only(await client.call(move, { ...moveInput({ message }), commit, ids: [id], verb }, { signal }));

  // An agent that Coppice started has a project already, and may not set one up.
  if (options.create && client.context) await client.call(init, {});
  return {
    root: await client.call(locate, {}),
    add: (task) => now(add, task),
    edit: (id, change) => only(now(edit, { ids: [id], change })),
    note: (id, text) => now(note, { id, text }),
    addDependency: (id, blocker) => now(addBlockers, { id, blockers: [blocker] }),
    removeDependency: (id, blocker) => now(removeBlockers, { id, blockers: [blocker] }),
    promote: (id) => only(now(promote, { ids: [id] })),
    remove: (id, { force } = {}) => void now(remove, { ids: [id], force: Boolean(force) }),
    show: (id) => only(now(show, { ids: [id] })),
    list: (filter) => listed("list", filter),
    ready: (filter) => listed("ready", filter),
    search: (text, filter) => listed("search", filter, text),
    tree: (root) => client.call(tree, { root }),
    claim(id, claiming) {
      // To the operation, no id means any task.
      if (id === undefined) throw new CoppiceError("usage", "Give a task's id, or use claimNext.");
      return now(claim, { ...claiming, id });
    },
    claimNext(claiming = {}) {
      try {
        return now(claim, { ...claiming, id: undefined });
      } catch (error) {
        if (hasCode(error, "nothing_ready")) return undefined;
        throw error;
      }
    },
    transition: (id, verb, moving) => only(now(move, { ...moveInput(moving), ids: [id], verb })),
    accept: decide("accept"),
    reject: decide("reject"),
    async run({ signal, onAttempt, ...input } = {}) {
      const { checkedInput } = await import("../../app/input.ts");
      const emit = (event: RunEvent) => {
        if (event.type === "notice") options.onWarning?.(event.message);
        if (event.type !== "state" && event.type !== "end") return;
        const { task, number, role, state } = event.attempt;
        onAttempt?.({ task, number, role, state: state.name, outcome: endingOf(event.attempt)?.outcome });
      };
      return client.call(run, checkedInput(run, input), { signal, emit });
    },
    stop: (id) => client.call(stop, { run: id }),
    report: ({ since } = {}) => client.call(report, { since: since?.getTime() }),
    ask: (id, question, options) => client.call(ask, { id, question, options }),
    answer: (id, text) => client.call(answer, { id, text }),
    tell: async (id, text) => (await client.call(tell, { id, text })).task,
    take: (id) => client.call(take, { id }),
    land: (id) => client.call(land, { id }),
    undo: (id, message) => client.call(undo, { id, message }),
    sync: (syncing = {}) => client.call(sync, syncing),
    archive: (archiving = {}) => now(archive, archiving).tasks,
    close: () => client.close(),
  };
}

/** JavaScript may give `null`, `1` and keys of its own, and they must mean the same if another process makes the move. */
function moveInput({ message, force }: TransitionOptions = {}): TransitionOptions {
  return { message: message ?? undefined, force: Boolean(force) };
}

function only<T>(results: T[]): T {
  return results[0] as T;
}
