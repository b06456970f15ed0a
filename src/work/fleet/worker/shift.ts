import { messageOf } from "../../../model/errors.ts";
import { tryGit } from "../../../platform/git/git.ts";
import type { Settings } from "../../../platform/project/settings.ts";
import type { Executor, Job, JobObserver } from "../../attempts/executor.ts";
import { branchesOf, emptyResult, type RemoteResult } from "../protocol.ts";
import type { Remote } from "../remote.ts";
import { deleteBranch, rememberBase, WORKER_BRANCHES } from "./traces.ts";

export interface Workbench {
  root: string;
  settings: Settings;
  remote: Remote;
  executor: Executor;
}

export interface Shift {
  result: RemoteResult;
  /** The local branch of work that the run no longer wants, or that could not be sent. */
  kept?: string;
}

/** Fetches a job's code, has the agent work on it, and pushes what it made. */
export async function workShift(bench: Workbench, job: Job, observer: JobObserver): Promise<Shift> {
  const { root, remote, executor } = bench;
  if (job.agent !== undefined && !agentsOf(bench.settings).includes(job.agent)) {
    const detail = `The task asks for the agent "${job.agent}", which is not in this worker's flags or settings.`;
    return { result: emptyResult("failed", detail) };
  }
  const { own, earlier } = branchesOf(job.attempt);
  const local = `${WORKER_BRANCHES}${job.attempt.id}`;
  let shift: Shift | undefined;
  try {
    if (job.carry || !(await hasCommit(root, job.base))) {
      await remote.fetch(job.carry ? [own, earlier] : [own]);
      await rememberBase(root, job.base);
    }
    const branch = job.attempt.role === "work" ? local : undefined;
    const { work, ...result } = await executor.execute({ ...job, branch }, observer);
    shift = { result: { ...result, pushed: false }, kept: work && local };
    // The run deletes the branch when it gives up on this worker, so git itself refuses a late result.
    if (work && !(await remote.move(own, job.base, work.commit))) return shift;
    await deleteBranch(root, local);
    return { result: { ...result, pushed: work !== undefined } };
  } catch (error) {
    const where = shift?.kept ? ` The work is on the branch ${local} of the worker's clone.` : "";
    const result = emptyResult(observer.signal.aborted ? "cancelled" : "unavailable", `${messageOf(error)}${where}`);
    return { ...shift, result: { ...result, usage: shift?.result.usage ?? {} } };
  }
}

/** A job may choose among these by name, and can bring none of its own. */
function agentsOf({ agent, agents, labels, reviewer }: Settings): (string | undefined)[] {
  return [agent, reviewer.agent, ...Object.keys(agents), ...Object.values(labels).map((choice) => choice.agent)];
}

async function hasCommit(root: string, commit: string): Promise<boolean> {
  return (await tryGit(root, ["rev-list", "--quiet", "--objects", commit, "--not", "--all"])).ok;
}
