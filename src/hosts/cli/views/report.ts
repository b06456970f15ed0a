import type { Undone } from "../../../app/results.ts";
import { type OpenPullRequest, STANDING_WORDS } from "../../../model/delivery.ts";
import { formatDuration } from "../../../model/duration.ts";
import { gistOf } from "../../../model/key-lines.ts";
import { NEED_WORDS, type Need, type Report } from "../../../model/report.ts";
import { oneLine, plural } from "../../../model/text.ts";
import { describeUsage } from "../../../model/usage.ts";
import { paint } from "../output.ts";
import { changeLine } from "./change.ts";
import { name, section } from "./sections.ts";

const MOST_LISTED = 20;
const MOST_LINES = 12;

export function reportLines({
  since,
  landed,
  needsYou,
  running,
  pullRequests,
  taken,
  usage,
  attempts,
  stopped,
}: Report): string[] {
  const cost = describeUsage(usage);
  const period =
    since === null
      ? "There has been no run."
      : `In the last ${formatDuration(Date.now() - Date.parse(since))}: landed ${plural(landed.length, "task")} (${plural(attempts, "attempt")}${cost && `; ${cost}`}).`;
  return [
    paint("bold", period),
    ...(stopped === null ? [] : [`${paint("red", "The last run stopped early:")} ${gistOf(stopped, 8).join("\n  ")}`]),
    ...(needsYou.length === 0 ? ["Nothing needs you."] : needsLines(needsYou)),
    ...pullRequestLines(pullRequests),
    ...section(
      "Under way",
      running.map((task) => `${name(task)}: ${task.stage}`),
      MOST_LISTED,
    ),
    ...section(
      "In your own folders, and not landed",
      taken.map(({ id, path }) => oneLine(`${id}  ${path}`)),
      MOST_LISTED,
    ),
    ...section(
      "Landed",
      landed.map((task) => `${task.commit.slice(0, 10)}  ${name(task)}${task.changed ? "" : " (no change)"}`),
      100,
    ),
  ];
}

export function needsLines(needs: Need[], limit = MOST_LISTED): string[] {
  return section("Needs you", needs.map(needRow), limit);
}

export function pullRequestLines(pulls: OpenPullRequest[]): string[] {
  const rows = pulls.map(({ url, title, standing }) => oneLine(`${url}  ${title}: ${STANDING_WORDS[standing]}`));
  return section("Open pull requests", rows, MOST_LISTED);
}

export function undoneLines({ task, target, commit, alsoReopened, onTop }: Undone): string[] {
  return [
    `Reverted on ${oneLine(target)} as ${commit.slice(0, 10)}.`,
    changeLine("Reopened", task),
    ...(alsoReopened.length > 0
      ? [oneLine(`That commit had also finished ${alsoReopened.join(", ")}, which are open again too.`)]
      : []),
    ...section(
      "Landed on top of it, and still there",
      onTop.map((each) => `${name(each)}${each.overlaps ? " (in the same files)" : ""}`),
      MOST_LISTED,
    ),
  ];
}

function needRow(need: Need): string {
  const [first = "", ...rest] = need.detail.split("\n").filter((line) => line.trim());
  const options = (need.options ?? []).map((option, index) => `${index + 1}. ${oneLine(option)}`);
  return [
    `${name(need)}: ${NEED_WORDS[need.reason]}${first && `: ${oneLine(first)}`}`,
    ...rest.slice(0, MOST_LINES).map((line) => paint("dim", oneLine(line))),
    ...options,
    `Next: ${oneLine(need.next)}`,
  ].join("\n    ");
}
