import type { AttemptRecord, LogEntry, TaskLog } from "../../../app/queries/history.ts";
import type { TranscriptEntry } from "../../../app/results.ts";
import { describeKept } from "../../../model/attempt.ts";
import { formatDuration } from "../../../model/duration.ts";
import { describeMerges } from "../../../model/merge.ts";
import { keepTail, oneLine, printable } from "../../../model/text.ts";
import { describeUsage } from "../../../model/usage.ts";
import { paint } from "../output.ts";
import { historyLine, localTime } from "./task-page.ts";

/** Of each piece, unless the whole is asked for. */
const BRIEF_CHARACTERS = 4000;

export function recentLines(entries: LogEntry[]): string[] {
  return entries.map((entry) => `${paint("cyan", oneLine(entry.task))}  ${historyLine(entry)}`);
}

export function taskLogPage({ history, attempts, usage }: TaskLog, full: boolean): string {
  const total = attempts.length > 1 && describeUsage(usage);
  const blocks = [history.map(historyLine).join("\n"), ...attempts.map((attempt) => attemptBlock(attempt, full))];
  return [...blocks, total && `In all: ${total}`].filter(Boolean).join("\n\n") || "Nothing has happened to it yet.";
}

export function attemptHeading({ role, number }: Pick<AttemptRecord, "role" | "number">): string {
  return paint("bold", role === "review" ? `Review of attempt ${number}` : `Attempt ${number}`);
}

/** Streamed text comes as it is, so that the pieces of one message join up. Everything else is whole lines. */
export function entryText(entry: TranscriptEntry, full: boolean): string {
  const bounded = (text: string) => printable(full ? text : keepTail(text, BRIEF_CHARACTERS));
  switch (entry.type) {
    case "prompt":
      return full ? `${paint("dim", printable(entry.text))}\n\n` : "";
    case "message":
    case "output":
      return bounded(entry.text);
    case "thought":
      return full ? paint("dim", printable(entry.text)) : "";
    case "tool": {
      const title =
        entry.title &&
        `\n${paint("cyan", `> ${oneLine(entry.title)}`)}${entry.status === "failed" ? " (failed)" : ""}\n`;
      return `${title ?? ""}${entry.output ? `${paint("dim", bounded(entry.output).trimEnd())}\n` : ""}`;
    }
    case "permission":
      return entry.allowed ? "" : `\n${paint("red", `Refused: ${oneLine(entry.title)}. ${oneLine(entry.reason)}`)}\n`;
    case "usage":
      return "";
  }
}

function attemptBlock(attempt: AttemptRecord, full: boolean): string {
  const { agent, outcome, stage, startedAt, endedAt, landed, branch, detail, check, diff, transcript } = attempt;
  const facts = [
    outcome?.replace("_", " ") ?? stage,
    agent,
    localTime(startedAt),
    endedAt && formatDuration(Date.parse(endedAt) - Date.parse(startedAt)),
    describeUsage(attempt.usage),
    landed ? `commit ${landed.slice(0, 10)}` : diff && branch && `branch ${branch}`,
  ];
  const part = (name: string, text: string | null) => text?.trim() && `${paint("underline", name)}\n${text.trim()}`;
  return [
    `${attemptHeading(attempt)}  ${oneLine(facts.filter(Boolean).join(", "))}`,
    part("Outcome", detail?.trim() === check?.trim() ? null : printable(detail ?? "")),
    part("Transcript", transcript.map((entry) => entryText(entry, full)).join("")),
    part("Diff", diff && colourDiff(printable(diff))),
    part("Kept", attempt.kept && printable(describeKept(attempt.kept))),
    part("Merged", printable(describeMerges(attempt.merged))),
    part("Check", check && printable(check)),
  ]
    .filter(Boolean)
    .join("\n\n");
}

function colourDiff(diff: string): string {
  return diff.replace(/^[+-].*$/gm, (line) => paint(line.startsWith("+") ? "green" : "red", line));
}
