import type { Attempt } from "../../model/attempt.ts";
import { type Ending, explanationOf, isFault, type Outcome } from "../../model/attempt-state.ts";
import { messageOf } from "../../model/errors.ts";
import { git } from "../../platform/git/git.ts";
import { insertAttempt, readAttempt } from "../../platform/store/attempts.ts";
import { ActiveAttempt, type Conclusion, findBrief } from "./active-attempt.ts";
import { newAttempt } from "./claim.ts";
import type { AgentChoice, JobResult } from "./executor.ts";
import { Handout } from "./handout.ts";
import { type Briefing, describeTasks, paragraphs } from "./prompt.ts";
import { CUT_SHORT } from "./refund.ts";
import { describeRound } from "./round.ts";
import { assess } from "./scrutiny.ts";
import { type AgentPool, takeTurn } from "./turn.ts";

const DIFF_CHARACTERS = 100_000;
const TRIES = 2;

/** Ways for a review to end that use up none of those tries. */
const EXCUSES: Partial<Record<JobResult["outcome"], Outcome>> = {
  cancelled: "interrupted",
  rate_limited: "rate_limited",
  unavailable: "unavailable",
};

/** Has a second agent judge the work. Gives no conclusion if it accepts. */
export async function review(agents: AgentPool, work: ActiveAttempt): Promise<Conclusion | undefined> {
  work.enter("reviewing");
  const briefing = await reviewPrompt(work);
  const silent: string[] = [];
  while (!work.signal.aborted) {
    const reviewer = await askReviewer(agents, work, briefing);
    const { verdict } = reviewer;
    if (verdict) {
      work.update({ verdict: { ...verdict, commit: work.attempt.work?.tip } });
      return verdict.accepted ? undefined : { outcome: "rejected", detail: verdict.message };
    }
    if (isFault(reviewer)) silent.push(reviewer.id);
    // After an outage the next try waits for an agent that can work, for as long as the run does.
    else if (agents.pace.stopped) break;
    if (silent.filter((id) => !readAttempt(work.run.workspace.db, id)?.isExcused).length >= TRIES) {
      const reason = `the reviewer gave no verdict in ${TRIES} turns. ${explanationOf(reviewer) ?? ""}`;
      return { name: "awaiting", reason: reason.trim() };
    }
  }
  return CUT_SHORT;
}

async function askReviewer(agents: AgentPool, work: ActiveAttempt, briefing: Briefing): Promise<Attempt> {
  const { run } = work;
  const { task, title, tasks, number, base = "" } = work.attempt;
  const attempt: Attempt = { ...newAttempt(run, task, title, tasks), role: "review", number };
  insertAttempt(run.workspace.db, attempt);
  const reviewer = new ActiveAttempt(run, attempt);
  const callOff = () => reviewer.callOff({ outcome: "interrupted" });
  if (work.signal.aborted) callOff();
  work.signal.addEventListener("abort", callOff);

  const job = {
    ...briefing,
    anchors: [],
    base: work.attempt.work?.commit ?? base,
    refs: [],
    protect: [],
    ...reviewerFor(agents, work),
  };
  const { outcome, detail, usage } = await takeTurn(agents, reviewer, job)
    .catch((error) => {
      reviewer.move({ name: "ended", ending: { outcome: "error", detail: messageOf(error) } });
      throw error;
    })
    .finally(() => work.signal.removeEventListener("abort", callOff));
  reviewer.update({ usage });
  const { verdict } = reviewer.attempt;
  const ending: Ending = verdict
    ? { outcome: "reviewed", detail: verdict.message }
    : { outcome: EXCUSES[outcome] ?? "agent_failed", detail };
  reviewer.move({ name: "ended", ending });
  run.emit({ type: "end", attempt: reviewer.attempt });
  return reviewer.attempt;
}

async function reviewPrompt(active: ActiveAttempt): Promise<Briefing> {
  const { run, attempt } = active;
  const { judges, concerns } = await assess(active);
  const { tasks, work, said: { resolutions = {}, summary } = {} } = attempt;
  const briefs = (await Promise.all(tasks.map((id) => findBrief(run, id)))).filter((brief) => brief !== undefined);
  const diff = work && (await git(run.workspace.root, ["diff-tree", "-p", "-M", `${work.commit}^`, work.commit]));
  const words = Object.values(resolutions).join("\n") || summary;
  const handout = new Handout(run.workspace);
  const prompt = paragraphs(
    "# Review a change",
    "Another agent did the work below. Judge whether it does what was asked, correctly and with nothing unrelated. This folder holds the result; whatever you change here is dropped.",
    describeTasks(run, briefs, "##", handout),
    await handout.addPlanOf([attempt.task, ...tasks]),
    describeRound(attempt, handout),
    words && `## What its author said\n\n${words}`,
    `## The change\n\n${diff ? handout.fit(diff, DIFF_CHARACTERS, "change.diff") : "None: its author says that no change is needed."}`,
    judges.length > 0 &&
      paragraphs(
        "## Changes to tests",
        `It touches ${judges.slice(0, 20).join(", ")}. Accepting allows that, so reject it if a test is removed, skipped or loosened, or expects something else, and the task does not call for that.`,
        concerns.map(({ detail }) => `- ${detail}`).join("\n"),
      ),
  );
  return { prompt, documents: handout.documents };
}

/** With no review asked for, the run's own agent may be a shell command that knows nothing of reviewing. */
function reviewerFor({ review }: AgentPool, { run, attempt }: ActiveAttempt): AgentChoice {
  return review === undefined ? { agent: attempt.turn?.agent, ...run.settings.reviewer } : run.settings.reviewer;
}
