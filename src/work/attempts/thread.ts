import { createHash } from "node:crypto";
import type { Attempt } from "../../model/attempt.ts";
import { reportOf } from "../../model/attempt-state.ts";
import { isoTime, type Note } from "../../model/task.ts";
import { keepHead, suggestion } from "../../model/text.ts";
import type { Remark, TaskBrief } from "../../model/tracker.ts";
import { readAttempt, updateAttempt } from "../../platform/store/attempts.ts";
import type { Database } from "../../platform/store/database.ts";

/** In characters. */
const MOST = { remark: 8000, thread: 40_000 };
const LABELS: Record<Remark["kind"], string> = {
  note: "Note",
  question: "Question",
  answer: "Answer",
  feedback: "Feedback",
};

/** The questions, answers, notes and feedback on a task, oldest first, from its tracker and from the attempts at it here. */
export function threadOf({ notes, remarks = [] }: TaskBrief, attempts: Attempt[]): Remark[] {
  const kept = [...notes.map((note): Remark => ({ ...note, kind: "note" })), ...remarks];
  const isKnown = (remark: Remark) => kept.some(({ text }) => text.trim() === remark.text.trim());
  const all = [...attempts.flatMap(remarksOf).filter((remark) => !isKnown(remark)), ...kept];
  return all.sort((a, b) => Date.parse(a.at) - Date.parse(b.at));
}

/** Where it is too long to give whole, agents' notes go before anything that a person said. */
export function describeThread(task: string, thread: Remark[]): string {
  const lines = new Map(thread.map((remark) => [remark, describe(remark)]));
  let length = [...lines.values()].join("").length;
  for (const remark of [...thread.filter(isAgentsNote), ...thread.filter((each) => !isAgentsNote(each))]) {
    if (length <= MOST.thread) break;
    length -= lines.get(remark)?.length ?? 0;
    lines.delete(remark);
  }
  const isCut = lines.size < thread.length || thread.some(({ text }) => text.length > MOST.remark);
  return [
    ...lines.values(),
    ...(isCut ? [`Some of this is left out. ${suggestion("show", task)} has it all.`] : []),
  ].join("\n\n");
}

/** What an attempt's agent is given to begin with. */
export function heardAtStart(briefs: Pick<TaskBrief, "notes">[]): Attempt["notes"] {
  return { heard: briefs.flatMap(({ notes }) => notes.map(keyOf)), unheard: [] };
}

/** Records what people have noted on the attempt's tasks since it began. Returns the attempt as it then is. */
export function noticeNotes(db: Database, id: string, briefs: Pick<TaskBrief, "notes">[]): Attempt | undefined {
  const freshIn = ({ notes: known }: Attempt) => {
    const keys = new Set([...(known?.heard ?? []), ...(known?.unheard ?? []).map(keyOf)]);
    return known
      ? briefs.flatMap(({ notes }) => notes).filter((note) => !isByAgent(note) && !keys.has(keyOf(note)))
      : [];
  };
  const seen = readAttempt(db, id);
  if (!seen || freshIn(seen).length === 0) return seen;
  return db.transaction(() => {
    const attempt = readAttempt(db, id) ?? seen;
    return updateAttempt(db, id, { notes: { unheard: [...(attempt.notes?.unheard ?? []), ...freshIn(attempt)] } });
  });
}

/** What the agent has yet to hear, as a message to it. From now on that counts as heard. */
export function takeUnheard(db: Database, id: string): string | undefined {
  if (!readAttempt(db, id)?.notes?.unheard.length) return undefined;
  return db.transaction(() => {
    const { heard = [], unheard = [] } = readAttempt(db, id)?.notes ?? {};
    updateAttempt(db, id, { notes: { heard: [...heard, ...unheard.map(keyOf)], unheard: [] } });
    const notes = unheard.map((note) => describe({ ...note, kind: "note" }));
    return [
      "This has just been added to your task. Take it into account, even in what you have done already.",
      ...notes,
    ].join("\n\n");
  });
}

function remarksOf(attempt: Attempt): Remark[] {
  const { remark, said, verdict, turn, startedAt, endedAt = Date.now() } = attempt;
  // Some trackers count whole seconds, and an answer must not come before its question.
  const [agent, at] = [`agent:${turn?.agent}`, isoTime(endedAt - (endedAt % 1000))];
  const asked = said?.question ? reportOf(attempt)?.message : said?.gaveUp?.message;
  const remarks: (Remark | false)[] = [
    remark !== undefined && { kind: "feedback", text: remark, author: "a person", at: isoTime(startedAt) },
    asked !== undefined && { kind: "question", text: asked, author: agent, at },
    verdict?.accepted === false &&
      verdict.message !== "" && {
        kind: "feedback",
        text: verdict.message,
        author: verdict.person ?? "the reviewer",
        at,
      },
  ];
  return remarks.filter((each) => each !== false);
}

function describe({ kind, author, text }: Remark): string {
  return `${LABELS[kind]} from ${author}: ${keepHead(text, MOST.remark)}`;
}

function isByAgent({ author }: Note): boolean {
  return author.startsWith("agent:");
}

function isAgentsNote(remark: Remark): boolean {
  return remark.kind === "note" && isByAgent(remark);
}

function keyOf({ at, author, text }: Note): string {
  return createHash("sha256").update(`${at} ${author} ${text}`).digest("base64url").slice(0, 12);
}
