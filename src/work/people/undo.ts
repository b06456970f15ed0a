import { NATIVE } from "../../model/attempt.ts";
import { landedAs } from "../../model/attempt-state.ts";
import { mergeBaseOf } from "../../model/delivery.ts";
import { CoppiceError } from "../../model/errors.ts";
import { gistOf } from "../../model/key-lines.ts";
import { saidOnPurpose } from "../../model/shareable.ts";
import type { Task } from "../../model/task.ts";
import { suggestion } from "../../model/text.ts";
import { git } from "../../platform/git/git.ts";
import { changesBetween } from "../../platform/git/plumbing.ts";
import { requireSettings } from "../../platform/project/settings.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { requireSandbox } from "../../platform/sandbox/availability.ts";
import { withoutSecrets } from "../../platform/secrets/secrets.ts";
import { updateAttempt } from "../../platform/store/attempts.ts";
import { isBlockedByRevert } from "../../tracking/tasks/landed/follow.ts";
import { checkedMessage } from "../../tracking/tasks/lifecycle.ts";
import { clearUpAfter, recover } from "../attempts/recovery.ts";
import { openRun, type Run } from "../attempts/run.ts";
import { TASK_TRAILER } from "../landing/message.ts";
import { targetAfter } from "../landing/preflight.ts";
import { checkAfter } from "./later-check.ts";
import { openSubject } from "./subject.ts";

export interface Undone {
  task: Task;
  target: string;
  /** The commit that reverts it. */
  commit: string;
  /** Other tasks that the same commit had finished. */
  alsoReopened: string[];
  /** What has landed since, oldest first. It stays. */
  onTop: OnTop[];
}

interface OnTop {
  id: string;
  title: string;
  commit: string;
  /** It changed some of the same files. */
  overlaps: boolean;
}

interface Entry {
  commit: string;
  subject: string;
  body: string;
  tasks: string[];
}

const MOST_ON_TOP = 200;

/** Reverts the commit that finished a task, through the check, and opens the task again. Killed and run again, it reverts nothing twice. */
export async function undo(workspace: Workspace, reference: string, why: string, signal: AbortSignal): Promise<Undone> {
  const { root } = workspace;
  const reason = checkedMessage(why);
  if (reason === undefined)
    throw new CoppiceError("usage", "Say what is wrong with it, for the next attempt: undo ID -m TEXT.");
  const subject = await openSubject(workspace, reference);
  const { id, tracker } = subject;
  const { status } = await subject.read();
  // One that was cut short may have reverted the work already.
  if (status !== "done" && !isBlockedByRevert(workspace, id))
    throw new CoppiceError("invalid_transition", `${id} is ${status}, so there is nothing to undo.`);
  const settings = requireSettings(root);
  await requireSandbox(settings);
  await recover(workspace);

  const attempt = subject.attempts().findLast(landedAs);
  if (attempt && !attempt.tasks.includes(id))
    throw new CoppiceError(
      "usage",
      `${id} landed as its tasks. ${suggestion("undo", attempt.tasks[0] ?? "", "-m", "TEXT")} reverts their last commit.`,
    );
  // What a pull request brought in is reverted on this clone's copy of its base, for the person to deliver.
  const base = attempt && mergeBaseOf(attempt);
  const target = await targetAfter(workspace, base === undefined ? attempt : { target: base });
  // By its trailer, since a rebase changes a commit's id.
  const [landed] = (
    await entries(root, [await target.tip(), "--fixed-strings", `--grep=${TASK_TRAILER}: ${id}`])
  ).filter(({ tasks }) => tasks.includes(id));
  if (!landed)
    throw new CoppiceError(
      "not_found",
      `No commit on ${target.name} finished ${id}. ${suggestion("reopen", id)} opens it again.`,
    );
  const since = await entries(root, [`${landed.commit}..${await target.tip()}`, "--reverse"]);
  const paths = await pathsOf(root, landed.commit);
  const onTop = await describeOnTop(root, since, paths);

  let commit = since.find(({ body }) => body.includes(`This reverts commit ${landed.commit}`))?.commit;
  if (commit === undefined) {
    const check = checkAfter(root, attempt, settings.verify);
    const run = openRun({ ...subject, workspace, settings, check, target, signal, emit() {} });
    commit = await revert(run, { id, landed, paths, onTop }, await withoutSecrets(root, reason)).finally(() =>
      clearUpAfter(workspace, run.supervisor),
    );
  }
  if (attempt) updateAttempt(workspace.db, attempt.id, { undoneBy: commit });
  // The task that was named is last, so that running this again finishes the job.
  const alsoReopened = landed.tasks.filter(
    (each) => each !== id && (subject.source === NATIVE || attempt?.tasks.includes(each)),
  );
  for (const each of [...alsoReopened, id]) {
    const work = subject.source === NATIVE ? undefined : (await tracker.getTask(each)).data.commit;
    if (work) await tracker.setTaskData(each, { reverted: work });
    await tracker.setTaskStatus(each, "open", saidOnPurpose(reason), workspace.actor());
  }
  return { task: await subject.read(), target: target.name, commit, alsoReopened, onTop };
}

async function revert(
  { workspace: { root }, queue }: Run,
  { id, landed, paths, onTop }: { id: string; landed: Entry; paths: string[]; onTop: OnTop[] },
  reason: string,
): Promise<string> {
  const { commit, subject } = landed;
  const work = await git(root, ["commit-tree", "-p", commit, "-m", "Undo", `${commit}^^{tree}`]);
  const result = await queue.land({
    // It takes the task's own tests away with it, which is what the person has asked for.
    ...{ task: id, work: paths.length > 0 ? work : undefined, paths, proofs: [], judges: [], concerns: [] },
    message: {
      kind: "chore",
      subject: `Revert "${subject}"`,
      isPrescribed: false,
      body: `${reason}\n\nThis reverts commit ${commit}.`,
      trailers: [],
    },
    isWanted: async () => true,
    ...{ onChecked() {}, onFlaky() {}, onStacked() {} },
  });
  if (result.outcome === "landed") return result.commit;
  const suspects = onTop.filter(({ overlaps }) => overlaps).map(({ id }) => id);
  const named = suspects.length > 0 ? suspects : onTop.map(({ id }) => id).slice(0, 10);
  const advice =
    named.length > 0
      ? [`These have landed on top of it, and may need undoing first: ${named.toReversed().join(", ")}.`]
      : [];
  throw new CoppiceError(
    "refused",
    [
      `${id} cannot be undone, and nothing has changed.`,
      ...gistOf(result.detail || "It was interrupted."),
      ...advice,
    ].join("\n"),
  );
}

async function describeOnTop(root: string, since: Entry[], paths: string[]): Promise<OnTop[]> {
  const isReverted = ({ commit }: Entry) => since.some(({ body }) => body.includes(`This reverts commit ${commit}`));
  const onTop: OnTop[] = [];
  for (const { commit, subject: title, tasks } of since
    .filter((each) => each.tasks.length > 0 && !isReverted(each))
    .slice(0, MOST_ON_TOP)) {
    const overlaps = (await pathsOf(root, commit)).some((path) => paths.includes(path));
    onTop.push(...tasks.map((id) => ({ id, title, commit, overlaps })));
  }
  return onTop;
}

async function entries(root: string, selection: string[]): Promise<Entry[]> {
  const format = `--format=%H%x00%s%x00%b%x00%(trailers:key=${TASK_TRAILER},valueonly)%x01`;
  const listed = await git(root, ["rev-list", "--no-commit-header", "--no-merges", format, ...selection, "--"]);
  return listed
    .split("\x01")
    .slice(0, -1)
    .map((entry) => {
      const [commit = "", subject = "", body = "", trailers = ""] = entry.trimStart().split("\0");
      return { commit, subject, body, tasks: trailers.split("\n").filter(Boolean) };
    });
}

async function pathsOf(root: string, commit: string): Promise<string[]> {
  return (await changesBetween(root, `${commit}^`, commit)).map(({ path }) => path);
}
