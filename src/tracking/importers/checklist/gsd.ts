import { basename } from "node:path";
import { FOR_A_PERSON, type Item, newGroup, newItem, type ReadOptions, type SourceFile } from "../item.ts";
import { plain } from "../plain.ts";
import { refusal } from "../remarks.ts";
import { splitTitle, takeLabels } from "./labels.ts";
import { PlanText } from "./plan-text.ts";

const PLAN_FILE = /^(?:(.+)-)?PLAN\.md$/i;
const OPENING = /^[ \t]*<task(?:\s[^>]*)?>/;

/** Its sections are elements, and not headings. */
export function isGsdPlan(text: string): boolean {
  const start = text.search(/^<(?:objective|tasks)>/m);
  const isQuoted = (text.slice(0, start).match(/^\s*```/gm)?.length ?? 0) % 2 === 1;
  return start >= 0 && !isQuoted && (/^[ \t]*<task[\s>]/m.test(text) || /^<feature>/m.test(text));
}

export function isGsdPlanName(name: string): boolean {
  return /^\d[\w.-]*-PLAN\.md$/i.test(name);
}

/** Keys begin with the plan's number, so that the plans of a phase can wait for one another. */
export function readGsdPlan({ name, path, text }: SourceFile, { remarks, parallel, beside = [] }: ReadOptions): Item[] {
  const number = PLAN_FILE.exec(basename(name))?.[1];
  const summary = basename(name).replace(/PLAN\.md$/i, "SUMMARY.md");
  const isDone = PLAN_FILE.test(basename(name)) && beside.includes(summary);
  if (isDone) remarks.add("Read as done, as GSD has written its summary", name);

  const lines = text.split("\n");
  const planText = new PlanText(text);
  const take = (line: number, end: number) => planText.take({ line, bodyLine: line, end });
  const objective = contentOf("objective", text)?.split(/(?<=\.)\s|\n/)[0] ?? basename(name);
  const { title } = splitTitle(number ? `${number}: ${objective}` : objective);
  const plan = newGroup("plan", { key: `plan ${number}`, title, where: `${name}:1`, file: path });
  const elements = elementsIn(lines, name);

  // A plan for one feature, written test first, lists no tasks.
  const tasks = (elements.length > 0 ? elements : [{ line: 1, end: lines.length }]).map(({ line, end }, index) => {
    const description = take(line, end);
    const type = /^\s*<task\b[^>]*\btype=["']checkpoint:([\w-]+)/.exec(description)?.[1];
    const named =
      contentOf("name", description) ?? contentOf("decision", description) ?? contentOf("what-built", description);
    const id = [number, index + 1].filter(Boolean).join(".");
    return newItem({
      key: id,
      title: splitTitle(takeLabels(named ?? "").rest || (type ? `Checkpoint: ${type}` : title)).title,
      description,
      where: `${name}:${line}`,
      file: path,
      parent: plan.key,
      ...(isDone ? { status: "done" } : type && FOR_A_PERSON),
    });
  });
  for (const [index, task] of tasks.entries()) {
    const before = tasks[index - 1];
    const isCheckpoint = [task, before].some((each) => each?.status === "blocked");
    if (before && (isCheckpoint || !parallel)) task.impliedAfter = [before.key];
  }
  plan.description = take(1, lines.length);
  // "02" is short for the second plan of the same phase.
  plan.dependsOn = awaitedPlans(plain(text)).map(
    (other) => `plan ${/^\d+$/.test(other) ? number?.replace(/\d+$/, other.padStart(2, "0")) : other}`,
  );
  return [plan, ...tasks];
}

function elementsIn(lines: string[], name: string): { line: number; end: number }[] {
  const elements: { line: number; end: number }[] = [];
  let line: number | undefined;
  for (const [index, text] of lines.entries()) {
    if (OPENING.test(text)) line ??= index + 1;
    if (line === undefined || !/<\/task>\s*$/.test(text)) continue;
    elements.push({ line, end: index + 1 });
    line = undefined;
  }
  if (line !== undefined) throw refusal(`${name}:${line}`, "this <task> is never closed. End it with </task>.");
  return elements;
}

/** These plans quote code unescaped, so they are not XML to a parser. */
function contentOf(element: string, text: string): string | undefined {
  const start = text.indexOf(`<${element}>`);
  const end = text.indexOf(`</${element}>`, start);
  return start < 0 || end < 0 ? undefined : text.slice(start + element.length + 2, end).trim() || undefined;
}

function awaitedPlans(text: string): string[] {
  const list = /^depends_on:(.*(?:\n[ \t]*- .*)*)/m.exec(text)?.[1]?.replace(/#.*/g, "") ?? "";
  return list.match(/\d[\d.]*(?:-\d+)?/g) ?? [];
}
