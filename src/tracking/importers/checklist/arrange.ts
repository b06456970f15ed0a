import { basename, dirname } from "node:path";
import { type ChecklistEntry, entriesUnder, hasTasks, type Prose } from "./entry.ts";
import { isWork, isWrapper } from "./headings.ts";
import { BARE_NUMBER_NAME, takeLabels } from "./labels.ts";

const RULE = /^([-*_])(?:\s*\1){2,}\s*$/;
/** Such as "**Checkpoint**: the store works". */
const LABELLED = /^(?:>\s*)?\*\*[^*\n]+(?::\*\*|\*\*:)/;
const CAPTION = /^\*\*[^*\n]+\*\*:?$|:[*_]*$/;

/** Gives the plan as its author sees it: its sections directly under it, and each step with the text that follows it. */
export function arrange(outline: ChecklistEntry, fileName: string): ChecklistEntry {
  for (const entry of [outline, ...entriesUnder(outline)]) {
    if (entry.form === "heading") giveStepsTheirText(entry);
  }
  const plan = unwrapped(outline);
  for (const entry of [plan, ...entriesUnder(plan)]) nestByNumber(entry);
  const isNamedByFolder = /^tasks\.md$/i.test(basename(fileName)) && dirname(fileName) !== ".";
  const name = basename(isNamedByFolder ? dirname(fileName) : fileName);
  return plan.text ? plan : { ...plan, text: name, typed: name };
}

/** Sheds the headings that wrap everything. The first is the plan's title, and the others stay in its text. */
function unwrapped(outline: ChecklistEntry): ChecklistEntry {
  let plan = outline;
  for (;;) {
    const sections = plan.children.filter(hasTasks);
    const isOnlyWrapping = ({ text, children }: ChecklistEntry) =>
      sections.length === 1 &&
      ((isWork(text) && !BARE_NUMBER_NAME.test(text)) ||
        (plan === outline && plan.children.length === 1 && !/^\W*(?:phase )?\d/i.test(text)) ||
        !children.some(({ form, isTask }) => isTask && form === "item"));
    const shed = sections.find((entry) => !entry.isTask && (isOnlyWrapping(entry) || isWrapper(entry.text)));
    if (!shed) return plan;
    const { text, typed, line, bodyLine } = plan.text || (sections.length > 1 && isWrapper(shed.text)) ? plan : shed;
    const children = plan.children.flatMap((child) => (child === shed ? shed.children : [child]));
    plan = { ...plan, text, typed, line, bodyLine, prose: [...plan.prose, ...shed.prose], children };
  }
}

/** What follows a step is that step's, but for what leads into the next list or closes the section. */
function giveStepsTheirText(section: ChecklistEntry): void {
  const { children, prose } = section;
  const given = new Set<Prose>();
  let next = 0;
  for (const [index, step] of children.entries()) {
    const following: Prose[] = [];
    const after = children[index + 1];
    for (let block = prose[next]; block && block.line < (after?.line ?? Infinity); block = prose[++next])
      if (block.line > step.end) following.push(block);
    if (step.form !== "item" || !step.isTask) continue;

    const closes = ({ text }: Prose, at: number) =>
      RULE.test(text) ||
      /^\W*checkpoint\b/i.test(text) ||
      (at === 0 && given.size === 0 && index > 0 && after?.form !== "item" && LABELLED.test(text));
    if (following.some(closes)) following.length = following.findIndex(closes);
    else if (after?.form === "item" && after.isTask && CAPTION.test(following.at(-1)?.text ?? "")) following.pop();
    for (const block of following) given.add(block);
    step.prose = step.prose.concat(following);
    step.end = following.at(-1)?.end ?? step.end;
  }
  const own = new Set(children.map(({ line }) => line));
  section.prose = prose.filter((block) => !given.has(block) && !own.has(block.line));
}

/** Kiro's lists often put 2.1 after 2 with no indent. */
function nestByNumber(entry: ChecklistEntry): void {
  const idOf = ({ form, isTask, text }: ChecklistEntry) =>
    form === "item" && isTask ? takeLabels(text).id : undefined;
  const kept: ChecklistEntry[] = [];
  for (const child of entry.children) {
    const last = kept.at(-1);
    const id = last && idOf(last);
    if (last && id && /^\d+$/.test(id) && idOf(child)?.startsWith(`${id}.`)) last.children.push(child);
    else kept.push(child);
  }
  entry.children = kept;
}
