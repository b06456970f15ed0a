import type { RunPreview } from "../../../app/results.ts";
import { awaitingMerge } from "../../../model/delivery.ts";
import { formatDuration } from "../../../model/duration.ts";
import { gistOf } from "../../../model/key-lines.ts";
import type { RunSummary } from "../../../model/run-summary.ts";
import { oneLine, plural } from "../../../model/text.ts";
import { describeUsage } from "../../../model/usage.ts";
import { paint } from "../output.ts";
import { needsLines, pullRequestLines } from "./report.ts";
import { name, section, withLines } from "./sections.ts";

const MOST_LISTED = 20;

export function summaryLines(summary: RunSummary): string[] {
  const {
    landed,
    target,
    remote,
    pullRequests = [],
    checked,
    attempts,
    durationMs,
    stopped,
    unfinished,
    unlanded,
  } = summary;
  const usage = describeUsage(summary.usage);
  const what = `Landed ${plural(landed.length, "task")} on ${oneLine(remote ? `${remote}/${target}` : target)}${checked || landed.length === 0 ? "" : ", unchecked,"}`;
  // Those that wait for others come last: what they wait for is the thing to look at.
  const needed = new Set(summary.needsYou.map(({ id }) => id));
  const merges = new Set(pullRequests.map(awaitingMerge));
  const sorted = unfinished
    .filter(({ id, reason }) => !needed.has(id) && !merges.has(reason))
    .sort((a, b) => Number(a.status === "open") - Number(b.status === "open"));
  return [
    "",
    paint("bold", `${what} in ${formatDuration(durationMs)} (${plural(attempts, "attempt")}${usage && `; ${usage}`}).`),
    ...(summary.complete
      ? [
          paint(
            "green",
            summary.pullRequest || unfinished.length > 0
              ? "All that is left waits for a merge."
              : "Every task is finished.",
          ),
        ]
      : []),
    ...(remote && landed.length > 0 ? ['Your own branch has not moved. "git pull" brings the work here.'] : []),
    ...(summary.pullRequest === undefined ? [] : [`Pull request: ${oneLine(summary.pullRequest?.url ?? "none")}`]),
    ...(stopped === null ? [] : [`${paint("red", "Stopped early:")} ${gistOf(stopped, 8).join("\n  ")}`]),
    ...needsLines(summary.needsYou),
    ...pullRequestLines(pullRequests),
    ...section(
      "Unfinished",
      sorted.map((task) => withLines(`${name(task)}: ${oneLine(task.reason)}`, task.lines)),
      MOST_LISTED,
    ),
    ...section(
      "Done with no change, on the agent's word",
      landed.filter(({ changed }) => !changed).map(name),
      MOST_LISTED,
    ),
    ...section(
      "Flaky: the check failed, and passed when it was tried again",
      summary.flaky.map((task) => withLines(name(task), task.lines.slice(1))),
      MOST_LISTED,
    ),
    ...section(
      "Work that has not landed",
      unlanded.map((task) => `${oneLine(task.branch)}  ${oneLine(task.title)}`),
    ),
    ...(summary.complete && unlanded.length > 0
      ? ["", 'These branches are kept until you delete them, with "git branch -D BRANCH".']
      : []),
    ...(unfinished.some(({ status }) => status === "failed")
      ? ["", '"coppice log ID" shows the attempts at a task. "coppice reopen ID" lets the next run try again.']
      : []),
  ];
}

export function previewLines({ order, concurrency, criticalPath, stuck }: RunPreview): string[] {
  const rows = order.map((unit) => {
    const size = unit.tasks[0] === unit.id ? "" : ` (${plural(unit.tasks.length, "task")})`;
    return `${`${unit.round}`.padStart(3)}  ${name(unit)}${size}`;
  });
  return [
    paint("bold", `${plural(order.length, "attempt")}, with a concurrency of ${concurrency}.`),
    ...section("Order, by the earliest round in which each can start", rows),
    ...section(`Critical path (${plural(criticalPath.length, "task")})`, criticalPath.map(name)),
    ...section(
      "Out of reach",
      stuck.map((task) => `${name(task)}: ${oneLine(task.reason)}`),
      MOST_LISTED,
    ),
  ];
}
