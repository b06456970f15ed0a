import type { Answer } from "../../../model/call.ts";
import type { FleetWorker } from "../../../model/run.ts";
import { isWithin } from "../../../model/text.ts";
import type { AgentEvent } from "../../../platform/agents/agent.ts";
import { openTranscript } from "../../../platform/agents/transcript.ts";
import { git } from "../../../platform/git/git.ts";
import { changesBetween, setRefs, squash } from "../../../platform/git/plumbing.ts";
import { transcriptPath } from "../../../platform/project/attempt-files.ts";
import { updateRun } from "../../../platform/store/runs.ts";
import { UNLANDED_SUBJECT } from "../../../platform/worktrees/snapshot.ts";
import type { Executor, Job, JobObserver, JobResult } from "../../attempts/executor.ts";
import type { Run } from "../../attempts/run.ts";
import { RemoteTarget } from "../../landing/targets/remote.ts";
import { causeOf, connect, type FleetAddress, type FleetConnection } from "../connection.ts";
import { branchesOf, emptyResult, isUnfit, type RemoteResult } from "../protocol.ts";
import { batched } from "./batched.ts";
import { Dispatcher, type Return } from "./dispatcher.ts";
import { PublishingGuard } from "./publishing.ts";
import { reclaim } from "./reclaim.ts";

/** A task that brings down every worker that takes it must come to an end. */
const FREE_LOSSES = 2;

export async function openQueueExecutor(
  run: Run,
  { publish, ...address }: FleetAddress & { publish?: boolean | undefined },
  answer: Answer,
): Promise<Executor> {
  const { workspace, settings } = run;
  const notify = (message: string) => run.emit({ type: "notice", message });
  const connection = await connect({ ...address, root: workspace.root, settings, notify });
  try {
    // Work for a remote's branch starts from what is there already.
    const guard =
      publish || run.target instanceof RemoteTarget
        ? undefined
        : new PublishingGuard(workspace.root, connection.remote, run.target);
    await guard?.require((await run.target.branch())?.tip ?? "HEAD");
    await reclaim(connection, workspace, notify);
    return await new QueueExecutor(connection, run, answer, guard).open();
  } catch (error) {
    await connection.boss.stop();
    throw error;
  }
}

/** Has each attempt carried out by a worker, with the code going there and back through the git remote. */
class QueueExecutor implements Executor {
  readonly #connection: FleetConnection;
  readonly #run: Run;
  readonly #guard: PublishingGuard | undefined;
  readonly #dispatcher: Dispatcher;
  readonly #push: (...branches: [branch: string, commit?: string][]) => Promise<void>;
  readonly #copy: (branch: string) => Promise<void>;
  readonly #losses = new Map<string, number>();
  #removed: Promise<void> | undefined;
  #workers: FleetWorker[] = [];
  #isWaiting = false;

  constructor(connection: FleetConnection, run: Run, answer: Answer, guard: PublishingGuard | undefined) {
    this.#guard = guard;
    this.#connection = connection;
    this.#run = run;
    this.#dispatcher = new Dispatcher(connection, run, answer, (workers, untaken) => this.#muster(workers, untaken));
    this.#push = batched((branches) => connection.remote.set(branches));
    this.#copy = batched((branches) => connection.remote.copy(branches));
  }

  async open(): Promise<this> {
    updateRun(this.#run.workspace.db, this.#run.id, { workers: [] });
    await this.#dispatcher.open();
    return this;
  }

  get slots(): number {
    return this.#workers.reduce((sum, { slots }) => sum + slots, 0);
  }

  /** Each worker checks its own. */
  checkAgents(): void {}

  async execute(job: Job, observer: JobObserver): Promise<JobResult> {
    const { own, earlier } = branchesOf(job.attempt);
    const branches: [string, string][] = [[own, job.base]];
    if (job.carry) branches.push([earlier, job.carry.commit]);
    let result = emptyResult("cancelled", "");
    const transcript = openTranscript(transcriptPath(this.#run.workspace, job.attempt.id));
    const onEvent = (event: AgentEvent) => {
      transcript.append(event);
      observer.onEvent(event);
    };
    try {
      if (job.attempt.role === "work") await this.#guard?.require(job.base);
      await this.#push(...branches);
      if (!observer.signal.aborted)
        result = this.#judge(job, await this.#dispatcher.dispatch(job, { ...observer, onEvent }));
      const { pushed, ...rest } = result;
      const collected = pushed && job.refs.length > 0 ? await this.#collect(job, own) : {};
      // What cannot be removed now is removed by the next run.
      this.#removed = this.#push(...branches.map(([branch]): [string] => [branch])).catch(() => {});
      return { ...rest, ...collected };
    } catch (error) {
      const outcome = observer.signal.aborted ? "cancelled" : "unavailable";
      return { outcome, detail: causeOf(error), usage: result.usage, leftOut: [], unresolved: [] };
    } finally {
      transcript.close();
    }
  }

  async close(): Promise<void> {
    await Promise.all([this.#dispatcher.close(), this.#removed]);
    await this.#connection.boss.stop();
  }

  /** One machine's trouble is not the task's, nor the run's while another can take over. */
  #judge(job: Job, { worker, ...returned }: Return): RemoteResult {
    const { attempt } = job;
    const who = worker ? `The worker ${worker}` : "Its worker";
    if ("lost" in returned) {
      const losses = (this.#losses.get(attempt.task) ?? 0) + 1;
      this.#losses.set(attempt.task, losses);
      return emptyResult(losses > FREE_LOSSES ? "failed" : "cancelled", `${who} stopped answering.`);
    }
    const { result } = returned;
    if (!isUnfit(result, job) || !worker) return result;
    this.#workers = this.#workers.filter(({ name }) => name !== worker);
    const outcome = this.#workers.length > 0 ? "cancelled" : "unavailable";
    return { ...result, outcome, outage: undefined, detail: `${who} cannot go on. ${result.detail}` };
  }

  /** What the work changes decides whether a person must see it, so that is read from the commit. */
  async #collect({ base, refs, protect }: Job, branch: string): Promise<Partial<JobResult>> {
    const { root } = this.#run.workspace;
    await this.#copy(branch);
    const tip = await git(root, ["rev-parse", `refs/heads/${branch}`]);
    const commit = await squash(root, base, tip, UNLANDED_SUBJECT);
    await setRefs(
      root,
      refs.map((ref) => [ref, commit]),
    );
    const paths = (await changesBetween(root, base, commit)).map(({ path }) => path);
    const trespass = paths.find((path) => isWithin(path, protect));
    const refusal = { outcome: "failed", detail: `The work changes ${trespass}, which only Coppice may.` } as const;
    return { commit, ...(trespass && refusal) };
  }

  #muster(workers: FleetWorker[], untaken: number): void {
    const { workspace, id, emit } = this.#run;
    if (JSON.stringify(workers) !== JSON.stringify(this.#workers)) updateRun(workspace.db, id, { workers });
    this.#workers = workers;
    const isWaiting = workers.length === 0 && untaken > 0;
    const message = `Waiting for a worker on the queue "${this.#connection.project}". Start one in a clone with "coppice worker --queue URL --agent NAME".`;
    if (isWaiting && !this.#isWaiting) emit({ type: "notice", message });
    this.#isWaiting = isWaiting;
  }
}
