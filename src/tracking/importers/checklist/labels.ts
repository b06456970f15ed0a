import { LIMITS } from "../../../model/limits.ts";
import { plain } from "../plain.ts";

const NUMBER = String.raw`\d+[a-z]?(?:[.-]\d+[a-z]?)*`;
const TASK_WORD = "task|subtask|tarea|tarefa|tâche|aufgabe|задача|任务|任務|タスク|작업|태스크";
const STEP_WORD = "step|paso|passo|étape|schritt|шаг|步骤|步驟|ステップ";
const PART_WORD = "phase|stage|part|milestone|chunk|wave|sprint|epic|(?:user )?story|fase|этап|阶段|階段|フェーズ";
const numbered = (words: string) =>
  String.raw`(?:${words})[ #-]*(${NUMBER}|(?<= )[a-z]{1,3}[.-]?${NUMBER}|(?<= )[a-z](?=[*_]*(?:[:.]| [-–—])))(?![a-z\d])`;
const LEAD = String.raw`^[^\p{L}\p{N}]*`;

export const TASK_NAME = new RegExp(String.raw`${LEAD}(?:${numbered(TASK_WORD)}|(T-?\d+(?:\.\d+)*)\b)`, "iu");
export const STEP_NAME = new RegExp(LEAD + numbered(STEP_WORD), "iu");
/** A heading that holds tasks if the plan is detailed, and is one if it is not. */
export const PART_NAME = new RegExp(
  String.raw`${LEAD}(?:${numbered(`${STEP_WORD}|${PART_WORD}`)}|(US-?\d+[a-z]?)\b)`,
  "iu",
);
export const BARE_NUMBER_NAME = new RegExp(
  String.raw`${LEAD}(\d{1,3}[a-z]?(?:\.\d+[a-z]?)*)(?=[.):、]|(?<=\.\d+[a-z]?)\s)`,
  "iu",
);

const ID =
  /^[*_`[]*(T-?\d+[a-z]?(?:\.\d+)*|\d+(?:\.\d+)+[a-z]?|\d+[a-z]?(?=[.)]))[.):]?[*_`\]]*[.:]?(?:\s+[-–—](?=\s))?\s+/i;
/** "Task 3: …" names a task, and "Task 3 is slow" is about one. */
const WORDED_ID = new RegExp(
  String.raw`^[*_[]*${numbered(`${TASK_WORD}|${STEP_WORD}|test(?= \\d+\\.\\d)`)}(?:[*_\]]*\s*(?:[.:)]|[-–—](?=\s))[*_]*(?=\s|(?<=:))|[*_\]]+(?=\s)|(?=\s+[[(])|(?<=\.\d+)(?=\s+[^a-z\s]))\s*`,
  "iu",
);
const TAG = /^[*`]*\[([\p{L}\p{N}][\p{L}\p{N} ,_/+-]{0,29})\](?![(:])[*`]*\s*/u;
/** A line such as `**Files**: …` under a checkbox, or any after a title in bold, is not the rest of a wrapped sentence. */
const DETAIL_LINE = /\n\s*(?=[*_]{1,2}\p{Lu}|\p{Lu}[\p{L} ]{0,24}:\s|[|<])|(?: {2}|\\)\n|(?<=^\*\*[^\n]*\*\*)\n/u;

/** What `name` finds at the start of the text, in lower case: `3` for "Phase 3". */
export function numberIn(text: string, name: RegExp): string | undefined {
  return name.exec(text)?.slice(1).find(Boolean)?.toLowerCase();
}

export function hasId(text: string): boolean {
  return takeLabels(text).id !== undefined;
}

/** The id and the bracketed tags in front of a title, in either order. */
export function takeLabels(text: string): { id: string | undefined; tags: string[]; rest: string } {
  let id: string | undefined;
  const tags: string[] = [];
  for (let rest = text; ; ) {
    const start = plain(rest);
    const asId = id === undefined ? (ID.exec(start) ?? WORDED_ID.exec(start)) : null;
    const [taken, value = ""] = asId ?? TAG.exec(start) ?? [];
    if (taken === undefined) return { id, tags, rest };
    if (asId) id = /^task-\d+/i.exec(taken.replace(/^\W+/, ""))?.[0] ?? value;
    else tags.push(value);
    // Emphasis that opened before the id and closes after the title must still open.
    const emphasis = /^\*\*(?!.*\*\*)/.test(taken) ? "**" : "";
    rest = emphasis + rest.slice(taken.length);
  }
}

/** An item is a paragraph, which may be longer than a title. Then the description holds all of it. */
export function splitTitle(text: string): { title: string; description: string } {
  const end = DETAIL_LINE.exec(plain(text));
  const title = text
    .slice(0, end?.index)
    .trim()
    .replace(/\s*\n\s*/g, " ");
  const characters = [...title];
  if (characters.length > LIMITS.titleCharacters)
    return { title: `${characters.slice(0, 120).join("")}…`, description: text };
  return { title, description: end ? text.slice(end.index + end[0].length).trim() : "" };
}
