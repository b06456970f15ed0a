import type { Attempt } from "../../../model/attempt.ts";
import { landedAs } from "../../../model/attempt-state.ts";
import { formatDuration } from "../../../model/duration.ts";
import { fenced, oneLine, plural } from "../../../model/text.ts";
import type { TaskBrief } from "../../../model/tracker.ts";
import { describeUsage, totalUsage } from "../../../model/usage.ts";
import { git, splitNul } from "../../../platform/git/git.ts";
import { secretRemover } from "../../../platform/secrets/secrets.ts";
import { attemptsAt } from "../../../platform/store/attempts.ts";
import { usualCheck } from "../../../platform/worktrees/setup/usual-check.ts";
import { isHostedId } from "../../../tracking/trackers/source.ts";
import { paragraphs } from "../../attempts/prompt.ts";
import type { Run } from "../../attempts/run.ts";
import { TASK_TRAILER } from "../../landing/message.ts";
import { codeSpan, fitTitle, mention } from "../pull-requests/wording.ts";
import { formatNote } from "./checked-note.ts";

const MOST_FILES = 30;

/** The title and body of a task's pull request. They are made of its commit and Coppice's own words, and of nothing that was printed. */
export async function describeTask(
  { workspace, target, source }: Run,
  brief: TaskBrief,
  head: string,
): Promise<{ title: string; body: string }> {
  const { root, db } = workspace;
  const { id, data, verify } = brief;
  const attempts = attemptsAt(db, id);
  const attempt = attempts.findLast((each) => landedAs(each) === head);
  const [subject = "", ...rest] = (
    await git(root, ["rev-list", "-1", "--no-commit-header", "--format=%B", head])
  ).split("\n");
  const said = rest
    .filter((line) => !/^(Coppice-[\w-]+|Signed-off-by): /.test(line))
    .join("\n")
    .trim();
  const paths = splitNul(
    await git(root, ["diff", "-z", "--name-only", "--no-renames", `${target.ref}...${head}`, "--"]),
  );
  const files =
    paths.slice(0, MOST_FILES).map(codeSpan).join(", ") +
    (paths.length > MOST_FILES ? `, and ${paths.length - MOST_FILES} more` : "");
  const body = paragraphs(
    mention(brief, !data.part),
    "## The change",
    said && fenced(said),
    paths.length > 0 ? `It changes ${files}.` : "It changes nothing: the agent found that no change is needed.",
    "## How it was checked",
    attempt ? describeChecks(root, attempt, verify) : "By a run in another clone, which ended before it could say.",
    attempt && paragraphs("## What it cost", describeCost(attempts)),
    attempt && !isHostedId(source) && formatNote({ commit: head, isAsked: false }),
    // A squash may take its message from here.
    `Made by \`coppice run\`.${data.part ? "" : `\n\n${TASK_TRAILER}: ${oneLine(id)}`}`,
  );
  const remove = await secretRemover(root, [subject, body]);
  return { title: fitTitle(remove(subject)), body: remove(body) };
}

/** A command that was given as a flag is not in the repository, and may hold a password. */
function describeChecks(root: string, { check, verdict }: Attempt, own: string | undefined): string {
  const isPublic = check && (check.command === check.setting || check.command === usualCheck(root));
  const lines = [
    check
      ? `${isPublic ? codeSpan(check.command) : "The check that the run was given"} passed on this commit, in a fresh worktree.`
      : "The run had no check.",
    own !== undefined && "The task's own check passed.",
    verdict?.accepted &&
      (verdict.person ? `${codeSpan(verdict.person)} accepted it.` : "A second agent reviewed and accepted it."),
  ];
  return lines.flatMap((line) => (line ? `- ${line}` : [])).join("\n");
}

export function describeCost(attempts: Attempt[]): string {
  const turns = attempts.flatMap(({ turn }) => turn ?? []);
  const usage = describeUsage(totalUsage(attempts.map(({ usage }) => usage)));
  const time = formatDuration(turns.reduce((sum, { from, to = from }) => sum + to - from, 0));
  return `${plural(turns.length, "turn")} of an agent, taking ${time}${usage ? `: ${usage}` : ". It reported no cost"}.`;
}
