import type { Attempt } from "../../model/attempt.ts";
import { keepHead, shellWords } from "../../model/text.ts";
import { git } from "../../platform/git/git.ts";
import { insertAttempt } from "../../platform/store/attempts.ts";
import { Assignment, type Ending, findBrief } from "./assignment.ts";
import { newAttempt } from "./claim.ts";
import { describeTasks, paragraphs } from "./prompt.ts";
import { type Crew, takeTurn } from "./turn.ts";

const DIFF_CHARACTERS = 100_000;
const TRIES = 2;

/** Has a second agent judge the work. Gives no ending if it accepts. */
export async function review(crew: Crew, work: Assignment): Promise<Ending | undefined> {
  work.enter("reviewing");
  const prompt = await reviewPrompt(work);
  let silence = "";
  for (let tries = 0; tries < TRIES; tries++) {
    const { verdict, outcome, detail = "" } = await askReviewer(crew, work, prompt);
    if (verdict) {
      work.update({ verdict });
      return verdict.accepted ? undefined : { outcome: "rejected", detail: verdict.message };
    }
    if (outcome !== "agent_failed") return { parked: "reviewing", detail: "its review was cut short" };
    silence = detail;
  }
  return { parked: "awaiting", detail: `the reviewer gave no verdict in ${TRIES} turns. ${silence}`.trim() };
}

async function askReviewer(crew: Crew, work: Assignment, prompt: string): Promise<Attempt> {
  const { run } = work;
  const { task, title, tasks, number, base = "", commit = base } = work.attempt;
  const attempt: Attempt = { ...newAttempt(run, task, title, tasks), role: "review", number };
  insertAttempt(run.workspace.db, attempt);
  const reviewer = new Assignment(run, attempt);
  const callOff = () => reviewer.callOff({ outcome: "interrupted" });
  if (work.signal.aborted) callOff();
  work.signal.addEventListener("abort", callOff);

  const job = { prompt, anchors: [], base: commit, protect: [], ...run.settings.reviewer };
  const { outcome, detail, usage } = await takeTurn(crew, reviewer, job);
  reviewer.update({ usage, worktree: null });
  const isExcused = outcome === "cancelled" || outcome === "rate_limited" || outcome === "unavailable";
  reviewer.update({
    outcome: reviewer.attempt.verdict ? "reviewed" : isExcused ? "interrupted" : "agent_failed",
    detail: reviewer.attempt.verdict?.message ?? detail,
    endedAt: Date.now(),
  });
  run.emit({ type: "end", attempt: reviewer.attempt });
  return reviewer.attempt;
}

async function reviewPrompt({ run, attempt }: Assignment): Promise<string> {
  const { task, tasks, base, commit, resolutions = {}, summary } = attempt;
  const briefs = (await Promise.all(tasks.map((id) => findBrief(run, id)))).filter((brief) => brief !== undefined);
  const diff = base && commit && (await git(run.workspace.root, ["diff-tree", "-p", "-M", base, commit]));
  const words = Object.values(resolutions).join("\n") || summary;
  return paragraphs(
    "# Review a change",
    "Another agent did the work below. Judge whether it does what was asked, correctly and with nothing unrelated. This folder holds the result; whatever you change here is dropped.",
    describeTasks(briefs, "##"),
    words && `## What its author said\n\n${words}`,
    `## The change\n\n${diff ? keepHead(diff, DIFF_CHARACTERS) : "None: its author says that no change is needed."}`,
    "## Your verdict",
    `Give it with the tool \`review_task\`, or by running \`coppice accept ${shellWords(task)}\` or \`coppice reject ${shellWords(task)} -m "what to change"\`. A verdict that is only in your reply does not count.`,
  );
}
