import { type Attempt, workRef } from "../../model/attempt.ts";
import { CoppiceError } from "../../model/errors.ts";
import { randomId } from "../../model/ids.ts";
import { suggestion } from "../../model/text.ts";
import { setRefs } from "../../platform/git/plumbing.ts";
import { resolveRef } from "../../platform/git/repository.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { attemptsAt, insertAttempt, updateAttempt } from "../../platform/store/attempts.ts";
import { targetOf } from "../landing/targets/open.ts";
import { currentWork } from "./branches.ts";

/**
 * For a task that a person has submitted after an agent's attempt. If they went on with it on its branch, that becomes
 * an attempt of their own, which is returned. Undefined if there is nothing to land.
 */
export async function takeOverWork(workspace: Workspace, task: string, ended: Attempt): Promise<Attempt | undefined> {
  const { db, root, repository } = workspace;
  const work = await currentWork(workspace, ended);
  const isKept = work?.branch && (await resolveRef(repository, `refs/heads/${work.branch}`));
  if (!work || !isKept || (await targetOf(workspace, ended).contains(work.tip))) return undefined;
  if (work.tip === ended.work?.tip) {
    throw new CoppiceError(
      "refused",
      `Attempt ${ended.number} left work on ${work.branch} that has not landed. Commit yours there and accept again, or if ${task} is finished without it, run ${suggestion("done", task)}.`,
    );
  }

  const { source, title, target, route, proposal, check, base } = ended;
  const attempt: Attempt = {
    id: randomId("a"),
    state: { name: "awaiting", reason: "a person has finished it" },
    ...{ source, task, title, tasks: [task], target, route, proposal, check, base, work },
    number: attemptsAt(db, task).reduce((last, { number }) => Math.max(last, number), 0) + 1,
    role: "work",
    usage: {},
    startedAt: Date.now(),
  };
  await setRefs(root, [[workRef(attempt.id), work.commit]]);
  db.transaction(() => {
    insertAttempt(db, attempt);
    updateAttempt(db, ended.id, { work });
  });
  return attempt;
}
