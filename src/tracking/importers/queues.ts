import { basename, dirname } from "node:path";
import type { Status } from "../../model/task.ts";
import { foldWord } from "../../model/vocabulary.ts";
import { type Item, newGroup, newItem, type Reader, type SourceFile } from "./item.ts";
import { ForeignRecord } from "./record.ts";
import { type Remarks, refusal } from "./remarks.ts";

/** In the order that work moves through them. Those that Coppice has no word for are marked as guesses. */
const QUEUES: { name: string; status: Status; guess?: true }[] = [
  { name: "breakdown", status: "open", guess: true },
  { name: "incoming", status: "open" },
  { name: "claimed", status: "in_progress" },
  { name: "needs_continuation", status: "open", guess: true },
  { name: "provisional", status: "review" },
  { name: "rejected", status: "blocked", guess: true },
  { name: "escalated", status: "blocked", guess: true },
  { name: "failed", status: "failed" },
  { name: "recycled", status: "cancelled", guess: true },
  { name: "done", status: "done" },
];

const KEY_LINE = /^(?:\*\*)?([A-Za-z][A-Za-z_ ]{0,29}?)(?:\*\*)?[ \t]*:(?:\*\*)?(?:[ \t]+(.*)|(?!\/\/)(.*))$/;
const KNOWN_KEY = /^(priority|role|project|branch|blockedby|dependson|(created|claimed)(at|by)?)$/;
/** What the scheduler appends to a file as it moves it. */
const APPENDED_KEY = /^([A-Z_]+_(BY|AT|REASON|COUNT|USED)|[Cc]laimed_[Bb]y)$/;

export function queueNamed(folder: string): (typeof QUEUES)[number] | undefined {
  return QUEUES.find(({ name }) => foldWord(name) === foldWord(folder));
}

/** Reads folders in octopoid's layout, where a file's folder is its state. */
export const readQueues: Reader = (files, { remarks }) => {
  const tasks = new Map<string, { item: Item; file: SourceFile; stage: number }>();
  for (const file of files) {
    const [top = ""] = file.path.split("/");
    const queue = queueNamed(top) ?? queueNamed(basename(dirname(file.name)));
    const found = { item: readTask(file, queue, remarks), file, stage: queue ? QUEUES.indexOf(queue) : -1 };
    const earlier = tasks.get(found.item.key);
    const [kept, other] = earlier && earlier.stage >= found.stage ? [earlier, found] : [found, earlier];
    tasks.set(kept.item.key, kept);
    if (!other) continue;
    remarks.add("A task is in two queues; the one further on is taken", `${kept.file.path}, not ${other.file.path}`);
    kept.item.notes.push(...other.item.notes);
    if (other.item.description !== kept.item.description || other.item.title !== kept.item.title) {
      kept.item.notes.push({ text: `Its copy in ${other.file.path} read:\n\n${other.file.text.trim()}` });
    }
  }

  const items = Array.from(tasks.values(), ({ item }) => item);
  const projects = new Map<string, Item>();
  for (const item of items) {
    item.dependsOn = item.dependsOn.map((blocker) => (tasks.has(keyOf(blocker)) ? keyOf(blocker) : blocker));
    if (item.parent === null) continue;
    const project =
      projects.get(item.parent.toLowerCase()) ?? newGroup(item.parent, { title: item.parent, where: item.where });
    projects.set(item.parent.toLowerCase(), project);
    item.parent = project.key;
  }
  return [...projects.values(), ...items];
};

function readTask({ name, path, text }: SourceFile, queue: ReturnType<typeof queueNamed>, remarks: Remarks): Item {
  if (text.trim() === "") throw refusal(`${name}:1`, "the file is empty. Restore or remove it.");
  const id = basename(path).replace(/\.md$/i, "");
  const [titleLine = "", title] = /^\s*#+[^\S\n]*(?:\[TASK-[^\]]*\])?(.*)/i.exec(text) ?? [];
  const { fields, description } = takeHeader(text.slice(titleLine.length));
  const record = new ForeignRecord(fields, `${name}:1`, remarks);
  record.name = id;
  if (!title?.trim()) remarks.add("With no title on its first line, a task is titled by its file", id);
  if (queue?.guess) {
    record.keep("queue", queue.name);
    remarks.add(`The queue ${queue.name} was read as ${queue.status}`, id);
  }

  const status = queue?.status ?? record.status();
  return newItem({
    key: keyOf(id),
    name: { id },
    where: record.where,
    title: title?.trim() || id,
    description,
    status,
    priority: record.priority(),
    labels: record.list("role"),
    // A task that went back to a queue still names whoever had it.
    assignee: (queue && status === "open" ? undefined : record.text("claimed_by")) ?? null,
    parent: record.text("project") ?? null,
    dependsOn: [...record.list("blocked_by"), ...record.list("depends_on")],
    createdAt: record.time("created"),
    fields: record.rest(),
  });
}

/** The `KEY: value` lines under the title, and those appended further down. A later one replaces an earlier. */
function takeHeader(body: string): { fields: Record<string, string>; description: string } {
  const fields = new Map<string, string>();
  const lines: string[] = [];
  let [inHeader, inCode] = [true, false];
  for (const line of body.split("\n")) {
    const [, key = "", spaced, tight] = KEY_LINE.exec(line.trim()) ?? [];
    const isField = inHeader
      ? KNOWN_KEY.test(foldWord(key)) || /^[A-Z_]+$/.test(key)
      : !inCode && APPENDED_KEY.test(key);
    const value = (spaced ?? tight ?? "").trim();
    if (isField) fields.set(key.toLowerCase().replaceAll(" ", "_"), /^(none|null|n\/a|-)$/i.test(value) ? "" : value);
    else lines.push(line);
    if (!key && line.trim() !== "") inHeader = false;
    if (/^\s*(```|~~~)/.test(line)) inCode = !inCode;
  }
  return { fields: Object.fromEntries(fields), description: lines.join("\n") };
}

/** Links leave out the file name's `TASK-` as often as not. */
function keyOf(reference: string): string {
  return reference
    .toLowerCase()
    .replace(/[`[\]]|\.md$/g, "")
    .replace(/^task-/, "");
}
