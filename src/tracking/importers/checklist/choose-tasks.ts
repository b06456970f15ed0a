import { type ChecklistEntry, entriesUnder, hasTasks } from "./entry.ts";
import { isAside, isCriteria, isLegend, isWrapper } from "./headings.ts";
import { hasId, numberIn, PART_NAME, TASK_NAME } from "./labels.ts";
import { isTick } from "./marks.ts";
import { tasksWithoutBoxes } from "./numbered.ts";
import { numbersItsTasks, taskHeadings } from "./task-headings.ts";

export type OnGuess = (message: string, entry: ChecklistEntry) => void;

const CRITERIA = "These checkboxes say when the work is done, so they are kept as text and not as tasks";
const ASIDE = "These checkboxes stand apart from the plan's tasks, so they are kept as text";

/** Decides which entries are the pieces of work. To begin with, every checkbox is, and nothing else. */
export function chooseTasks(root: ChecklistEntry, path: string, onGuess: OnGuess): void {
  const [title = root, another] = root.children;
  const top = another || title.form === "item" ? root : title;
  const criteria = setCriteriaAside(root);
  const headings = taskHeadings(root);
  for (const heading of headings) makeTask(heading);

  const asides = new Set(asidesIn(top));
  const hasTasksElsewhere = entriesUnder(root, (entry) => asides.has(entry)).some(({ isTask }) => isTask);
  const others = hasTasksElsewhere ? [] : tasksWithoutBoxes(top, path, onGuess);
  for (const entry of [...others, ...bareParts(root)]) makeTask(entry);
  const isExplicit = (entry: ChecklistEntry) => entry.form === "heading" && isWrapper(entry.text) && hasTasks(entry);
  const isPhase = (entry: ChecklistEntry) => entry.form === "heading" && PART_NAME.test(entry.text) && hasTasks(entry);
  if (headings.length + others.length > 0 || top.children.some(isExplicit) || entriesUnder(top).some(isPhase)) {
    for (const aside of [...asides].filter((aside) => !aside.isTask && hasTasks(aside))) {
      onGuess(ASIDE, aside);
      makeText(aside);
    }
  }
  dropContents(root);
  for (const entry of entriesUnder(root).filter(hasOnlyDetails)) makeTask(entry);

  // With only a goal and its criteria, the plan is one piece of work.
  if (!hasTasks(root) && criteria.length > 0) top.isTask = true;
  const outsideTasks = new Set(top.isTask ? entriesUnder(root) : entriesUnder(root, ({ isTask }) => isTask));
  const isLeftAsText = (entry: ChecklistEntry) => entry.mark !== undefined && outsideTasks.has(entry);
  for (const entry of criteria) if ([entry, ...entriesUnder(entry)].some(isLeftAsText)) onGuess(CRITERIA, entry);
}

function makeTask(entry: ChecklistEntry): void {
  makeText(entry);
  entry.isTask = true;
}

function makeText(entry: ChecklistEntry): void {
  for (const each of [entry, ...entriesUnder(entry)]) each.isTask = false;
}

function isWithin(inner: ChecklistEntry, outer: ChecklistEntry): boolean {
  return inner.line >= outer.line && inner.end <= outer.end;
}

/** A ticked box over unnumbered ones, none of them ticked. Whoever did the work took those for its details. */
function hasOnlyDetails(entry: ChecklistEntry): boolean {
  return (
    entry.isTask &&
    isTick(entry.mark) &&
    entriesUnder(entry).every(({ mark, text, isOptional }) => !mark && !isOptional && !hasId(text))
  );
}

/** Makes text of the checkboxes that say when work is done. Gives their headings, or the first of a list that has none. */
function setCriteriaAside(root: ChecklistEntry): ChecklistEntry[] {
  const found: ChecklistEntry[] = [];
  const isLabel = (text?: string) => isLegend(text) || (isCriteria(text) && /(?::|\*\*)\W*$/.test(text ?? ""));
  for (const owner of [root, ...entriesUnder(root)]) {
    for (const [index, entry] of owner.children.entries()) {
      const isHolder = entry.mark === undefined && (isCriteria(entry.text) || isLegend(entry.text));
      if (!hasTasks(entry) || !(isHolder ? !numbersItsTasks(entry) : isLabel(entry.caption))) continue;
      makeText(entry);
      if (isHolder || owner.children[index - 1]?.caption !== entry.caption) found.push(entry);
    }
  }
  return found;
}

function asidesIn(entry: ChecklistEntry): ChecklistEntry[] {
  return entry.children.flatMap((child) => {
    if (child.form === "item" || child.isTask || isWrapper(child.text) || PART_NAME.test(child.text)) return [];
    if (!isAside(child.text)) return asidesIn(child);
    const isWork = ({ form, text, isTask }: ChecklistEntry) => form === "heading" && (isTask || PART_NAME.test(text));
    return numbersItsTasks(child) || entriesUnder(child).some(isWork) ? [] : [child];
  });
}

/** A phase that is only prose is work too, where the phases beside it have tasks. */
function bareParts(root: ChecklistEntry): ChecklistEntry[] {
  const nounOf = ({ form, text }: ChecklistEntry) =>
    form === "heading" && PART_NAME.test(text) ? /\p{L}+/u.exec(text)?.[0].toLowerCase() : undefined;
  return [root, ...entriesUnder(root, ({ isTask }) => isTask)].flatMap(({ children }) => {
    const worked = children.filter(hasTasks);
    // A document's parts are its chapters, of which one may be the tasks.
    const nouns = new Set(worked.flatMap((entry) => nounOf(entry) ?? []).filter((noun) => noun !== "part"));
    const numbers = new Set(worked.map(({ text }) => numberIn(text, PART_NAME)));
    return children.filter((entry) => nouns.has(nounOf(entry) ?? "") && !numbers.has(numberIn(entry.text, PART_NAME)));
  });
}

/** A checkbox that only repeats a heading, as in a list of contents, lends it its mark. */
function dropContents(root: ChecklistEntry): void {
  const nameOf = ({ text }: ChecklistEntry) => {
    const number = numberIn(text, TASK_NAME) ?? numberIn(text, PART_NAME);
    return number && `${/\p{L}+/u.exec(text)?.[0].toLowerCase()} ${number}`;
  };
  const entries = entriesUnder(root).filter(hasTasks);
  const headings = new Map(entries.filter(({ form }) => form === "heading").map((entry) => [nameOf(entry), entry]));
  const boxes = entries.filter(({ form, children }) => form === "item" && children.length === 0);
  for (const box of boxes) {
    const heading = nameOf(box) && headings.get(nameOf(box));
    if (!heading || isWithin(box, heading)) continue;
    box.isTask = false;
    if (heading.isTask) heading.mark ||= box.mark;
  }
}
