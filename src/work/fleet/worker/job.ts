import { BRANCH_FOLDER } from "../../../model/attempt.ts";
import { messageOf } from "../../../model/errors.ts";
import { failureIn } from "../../../platform/agents/outage.ts";
import { QUIETLY, tryGit } from "../../../platform/git/git.ts";
import { setRefs } from "../../../platform/git/plumbing.ts";
import type { Settings } from "../../../platform/project/settings.ts";
import { withoutSecrets } from "../../../platform/secrets/secrets.ts";
import type { Executor, JobObserver } from "../../attempts/executor.ts";
import { branchesOf, emptyResult, type RemoteJob, type RemoteResult } from "../protocol.ts";
import type { FleetRemote } from "../remote.ts";

/** A worker's own branches, apart from those of a run that uses the same clone. */
export const WORKER_BRANCHES = `${BRANCH_FOLDER}/worker/`;
/** A fetch leaves out only what some ref leads to, so without this each would bring all that the run has landed. */
export const LAST_BASE = "refs/coppice/last-base";

export interface WorkerParts {
  root: string;
  settings: Settings;
  remote: FleetRemote;
  executor: Executor;
}

export interface FinishedJob {
  result: RemoteResult;
  /** The local branch of work that the run no longer wants, or that could not be sent. */
  kept?: string;
}

/** Fetches a job's code, has the agent work on it, and pushes what it made. */
export async function doJob(parts: WorkerParts, job: RemoteJob, observer: JobObserver): Promise<FinishedJob> {
  const { root, remote, executor } = parts;
  if (job.agent !== undefined && !agentsOf(parts.settings).includes(job.agent)) {
    const detail = `The job asks for the agent "${job.agent}", which is not in this worker's flags or settings.`;
    // With a fallback, it is as if the agent were out.
    return { result: { ...emptyResult("failed", detail), ...(job.hasFallback && failureIn({ kind: "unusable" })) } };
  }
  const { own, earlier } = branchesOf(job.attempt);
  const local = `${WORKER_BRANCHES}${job.attempt.id}`;
  let finished: FinishedJob | undefined;
  try {
    if (job.carry || !(await hasCommit(root, job.base))) {
      await remote.fetch(job.carry ? [own, earlier] : [own]);
      await tryGit(root, [...QUIETLY, "update-ref", LAST_BASE, job.base]);
    }
    await remote.fetchLargeFiles([job.base, job.carry?.commit ?? []].flat());
    const refs = job.attempt.role === "work" ? [`refs/heads/${local}`] : [];
    const { commit, ...result } = await executor.execute({ ...job, refs }, observer);
    result.commitMessage &&= await withoutSecrets(root, result.commitMessage);
    finished = { result: { ...result, pushed: false }, kept: commit && local };
    // The run deletes the branch when it gives up on this worker, so git itself refuses a late result.
    if (commit && !(await remote.move(own, job.base, commit))) return finished;
    if (commit)
      await setRefs(
        root,
        refs.map((ref) => [ref]),
      );
    return { result: { ...result, pushed: commit !== undefined } };
  } catch (error) {
    const where = finished?.kept ? ` The work is on the branch ${local} of the worker's clone.` : "";
    const result = emptyResult(observer.signal.aborted ? "cancelled" : "unavailable", `${messageOf(error)}${where}`);
    return { ...finished, result: { ...result, usage: finished?.result.usage ?? {} } };
  }
}

/** A job may choose among these by name, and can bring none of its own. */
function agentsOf({ agent, agents, labels, reviewer, fallback, escalate }: Settings): (string | undefined)[] {
  const chosen = [reviewer, escalate, ...Object.values(labels)].map((choice) => choice.agent);
  return [agent, ...fallback, ...Object.keys(agents), ...chosen];
}

async function hasCommit(root: string, commit: string): Promise<boolean> {
  return (await tryGit(root, ["rev-list", "--quiet", "--objects", commit, "--not", "--all"])).ok;
}
