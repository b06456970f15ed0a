import { describeAbsence } from "../../../model/absence.ts";
import { gistOf } from "../../../model/key-lines.ts";
import type { HistoryEntry, ShownTask } from "../../../model/task.ts";
import { oneLine, printable } from "../../../model/text.ts";
import { paint } from "../output.ts";
import { STATUS_STYLE } from "./status.ts";

const MOST_LINES = 15;

export function taskPage(task: ShownTask): string {
  const notes = task.notes.map(({ at, author, text }) => `${stamp(at, author)}\n${indent(printable(text))}`);
  const blocks = [
    `${paint("cyan", oneLine(task.id))}  ${paint("bold", oneLine(task.title))}\n${facts(task).join("\n")}`,
    printable(task.description),
    section("Last attempt", task.evidence ? gistOf(task.evidence, MOST_LINES) : []),
    section("Notes", notes),
    section("History", task.history.map(historyLine)),
  ];
  return blocks.filter(Boolean).join("\n\n");
}

export function historyLine({ at, actor, event, message }: HistoryEntry): string {
  return `${stamp(at, actor)}  ${oneLine(event)}${message ? `: ${oneLine(message)}` : ""}`;
}

/** In the reader's own time zone. */
export function localTime(iso: string): string {
  const time = new Date(iso);
  return new Date(time.getTime() - time.getTimezoneOffset() * 60_000).toISOString().slice(0, 16).replace("T", " ");
}

function facts(task: ShownTask): string[] {
  const { source, leaseUntil } = task;
  const rows: [string, unknown][] = [
    ["Assignee", task.assignee && `${task.assignee}${leaseUntil ? `, until ${localTime(leaseUntil)}` : ""}`],
    [task.status === "done" || task.status === "review" ? "Resolution" : "Reason", task.resolution],
    [
      "Not here",
      task.absent
        ? `${task.absent.task === task.id ? "Its work" : `The work of ${task.absent.task}`} ${describeAbsence(task.absent)}.`
        : null,
    ],
    ["Labels", task.labels.join(", ")],
    ["Parent", task.parent],
    ["Depends on", task.dependsOn.join(", ")],
    ["Anchors", task.anchors.map(({ path, symbol }) => (symbol ? `${path}#${symbol}` : path)).join(", ")],
    ["Source", source && `${source.format} ${source.id ?? source.group ?? ""}`],
    ["File", task.file],
    ...Object.entries(task.fields),
    ...Object.entries(task.data),
  ];
  const row = (name: string, value: string) => `${paint("dim", oneLine(name).padEnd(10))}  ${value}`;
  return [
    row("Status", `${paint(STATUS_STYLE[task.status], task.status)} ${task.kind}, priority ${task.priority}`),
    ...rows
      .filter(([, value]) => value !== null && value !== "")
      .map(([name, value]) => row(name, oneLine(typeof value === "string" ? value : JSON.stringify(value)))),
  ];
}

function section(heading: string, entries: string[]): string {
  return entries.length > 0 ? `${paint("bold", heading)}\n${indent(entries.join("\n"))}` : "";
}

function stamp(at: string, actor: string): string {
  return paint("dim", `${localTime(at)}  ${oneLine(actor)}`);
}

function indent(text: string): string {
  return text.replace(/^(?=.)/gm, "  ");
}
