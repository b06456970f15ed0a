import { setTimeout as sleep } from "node:timers/promises";
import { workRef } from "../../../model/attempt.ts";
import { holderOf } from "../../../model/attempt-state.ts";
import { plural } from "../../../model/text.ts";
import { openTranscript } from "../../../platform/agents/transcript.ts";
import { setRefs } from "../../../platform/git/plumbing.ts";
import { isSupervising } from "../../../platform/process/liveness.ts";
import { transcriptPath } from "../../../platform/project/attempt-files.ts";
import type { Workspace } from "../../../platform/project/workspace.ts";
import { readAttempt, updateAttempt } from "../../../platform/store/attempts.ts";
import { readRun } from "../../../platform/store/runs.ts";
import { recordSavedWork } from "../../attempts/recovery.ts";
import type { FleetConnection } from "../connection.ts";
import { branchesOf, inboxOf } from "../protocol.ts";
import { HAND_IN_MS, POLL_MS } from "./dispatcher.ts";
import { type Arrival, Inbox } from "./inbox.ts";

/** Stops the agents that this project's dead runs left on workers, and brings home what they made, said and cost. */
export async function reclaim(
  connection: FleetConnection,
  workspace: Workspace,
  notify: (message: string) => void,
): Promise<void> {
  const prefix = inboxOf(connection.jobs, "");
  const queues = await connection.boss.getQueues(undefined, { limit: 100_000 });
  const runs = queues.filter(({ name }) => name.startsWith(prefix)).map(({ name }) => name.slice(prefix.length));
  for (const run of runs.filter((id) => isOver(workspace, id))) await emptyInbox(new Inbox(connection, run), workspace);
  const kept = await collectBranches(connection, workspace);
  if (kept > 0) notify(`Fetched the work of ${plural(kept, "attempt")} that an earlier run left on workers.`);
}

/** A run that is not in this store belongs to another coordinator. */
function isOver({ db, stateDir }: Workspace, id: string): boolean {
  const run = readRun(db, id);
  return run !== null && (run.endedAt !== undefined || !isSupervising(stateDir, id));
}

async function emptyInbox(inbox: Inbox, workspace: Workspace): Promise<void> {
  const awaited = new Set(await inbox.cancelJobs());
  const deadline = Date.now() + HAND_IN_MS;
  for (;;) {
    const count = await inbox.read((delivery) => {
      record(workspace, delivery);
      if (delivery.message?.type === "end") awaited.delete(delivery.attempt);
    });
    if (count > 0) continue;
    if (awaited.size === 0 || Date.now() > deadline) return inbox.remove();
    await sleep(POLL_MS);
  }
}

function record(workspace: Workspace, { attempt: id, message }: Arrival): void {
  if (!readAttempt(workspace.db, id)) return;
  if (message?.type === "end") updateAttempt(workspace.db, id, { usage: message.result.usage });
  if (message?.type !== "events") return;
  const transcript = openTranscript(transcriptPath(workspace, id));
  for (const event of message.events) transcript.append(event);
  transcript.close();
}

/** Work that only the remote has becomes its attempt's local branch, from which the next attempt goes on. */
async function collectBranches({ remote }: FleetConnection, workspace: Workspace): Promise<number> {
  const left = [...(await remote.branches())].flatMap(([branch, tip]) => {
    const attempt = readAttempt(workspace.db, branch.slice(branch.lastIndexOf(".") + 1));
    const holder = attempt && holderOf(attempt);
    return attempt && (!holder || isOver(workspace, holder)) ? { attempt, branch, tip } : [];
  });
  const unseen = left.filter(
    ({ attempt, branch, tip }) =>
      attempt.role === "work" && !attempt.work && branch === branchesOf(attempt).own && tip !== attempt.base,
  );
  if (unseen.length > 0) await remote.copy(unseen.map(({ branch }) => branch));
  await setRefs(
    workspace.root,
    unseen.map(({ attempt, tip }) => [workRef(attempt.id), tip]),
  );
  for (const { attempt } of unseen) await recordSavedWork(workspace, attempt);
  if (left.length > 0) await remote.set(left.map(({ branch }) => [branch]));
  return unseen.length;
}
