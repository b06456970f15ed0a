import { type ChecklistEntry, entriesUnder, hasTasks } from "./entry.ts";
import { isAside, isCriteria, isLegend, isNotWork, isWrapper } from "./headings.ts";
import { hasId, numberIn, PART_NAME, STEP_NAME, TASK_NAME, takeLabels } from "./labels.ts";
import { isTick } from "./marks.ts";
import { tasksWithoutBoxes } from "./numbered.ts";

export type OnGuess = (message: string, entry: ChecklistEntry) => void;

const CRITERIA = "These checkboxes say when the work is done, so they are kept as text and not as tasks";
const ASIDE = "These checkboxes stand apart from the plan's tasks, so they are kept as text";
const ROUTINE = /\b(?:failing tests?|commit)\b/i;

/** Decides which entries are the pieces of work. To begin with, every checkbox is, and nothing else. */
export function chooseTasks(root: ChecklistEntry, fileName: string, onGuess: OnGuess): void {
  const [title = root, another] = root.children;
  const top = another || title.form === "item" ? root : title;
  const criteria = setCriteriaAside(root);
  const headings = taskHeadings(root);
  for (const heading of headings) makeTask(heading);

  const asides = asidesIn(top).filter((aside) => !headings.some((heading) => isWithin(heading, aside)));
  const isElsewhere = (entry: ChecklistEntry) => entry.isTask && !asides.some((aside) => isWithin(entry, aside));
  const others = entriesUnder(root).some(isElsewhere) ? [] : tasksWithoutBoxes(top, fileName, onGuess);
  for (const entry of [...others, ...bareParts(root)]) makeTask(entry);
  const isExplicit = (entry: ChecklistEntry) => entry.form === "heading" && isWrapper(entry.text) && hasTasks(entry);
  if (headings.length + others.length > 0 || top.children.some(isExplicit)) {
    for (const aside of asides.filter(hasTasks)) {
      onGuess(ASIDE, aside);
      makeText(aside);
    }
  }
  dropContents(root);
  for (const entry of entriesUnder(root).filter(hasOnlyDetails)) makeTask(entry);

  // With only a goal and its criteria, the plan is one piece of work.
  if (!hasTasks(root) && criteria.length > 0) top.isTask = true;
  const tasks = entriesUnder(root).filter(({ isTask }) => isTask);
  for (const entry of criteria) if (!tasks.some((task) => isWithin(entry, task))) onGuess(CRITERIA, entry);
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

/** Its checkboxes that are not under another. */
function boxesOf(entry: ChecklistEntry): ChecklistEntry[] {
  return entry.children.flatMap((child) => (child.isTask ? [child] : boxesOf(child)));
}

/** Ids such as `2.1` and `T004`, or numbers that go on from an earlier list, make checkboxes tasks wherever they stand. */
function numbersItsTasks(entry: ChecklistEntry): boolean {
  const boxes = boxesOf(entry);
  const ids = boxes.flatMap(({ text }) => (STEP_NAME.test(text) ? [] : (takeLabels(text).id ?? [])));
  return ids.length * 2 > boxes.length && ids[0] !== "1";
}

/** A ticked box over unnumbered ones, none of them ticked. Whoever did the work took those for its details. */
function hasOnlyDetails(entry: ChecklistEntry): boolean {
  return (
    entry.isTask &&
    isTick(entry.mark) &&
    entriesUnder(entry).every(({ mark, text, isOptional }) => !mark && !isOptional && !hasId(text))
  );
}

/** Gives the headings, or else the first checkbox of each list, that were. */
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
    return numbersItsTasks(child) || entriesUnder(child).some(({ text }) => PART_NAME.test(text)) ? [] : [child];
  });
}

/** "Task 3: …", and any heading whose checkboxes are the steps of one change: write the test, see it fail, commit. */
function taskHeadings(root: ChecklistEntry): ChecklistEntry[] {
  const isNotes = (entry: ChecklistEntry) => entry !== root.children[0] && isNotWork(entry) && !hasTasks(entry);
  const entries = entriesUnder(root, isNotes);
  // Where a checkbox of that name has its own subtasks, the heading only comments on it.
  const listed = new Set(
    entries
      .filter(({ isTask, children }) => isTask && children.length > 0)
      .map(({ text }) => numberIn(text, TASK_NAME)),
  );
  const isNamed = ({ form, text, mark }: ChecklistEntry) =>
    form === "heading" && (mark !== undefined || (TASK_NAME.test(text) && !listed.has(numberIn(text, TASK_NAME))));
  const stepsOf = ({ form, children }: ChecklistEntry) => {
    const boxes = form === "heading" ? children.filter(({ isTask }) => isTask) : [];
    const steps = boxes.filter(({ text }) => /^\d+$/.test(numberIn(text, STEP_NAME) ?? ""));
    return steps.length * 2 > boxes.length ? steps : [];
  };
  const isRepeated = entries.filter((entry) => numberIn(stepsOf(entry)[0]?.text ?? "", STEP_NAME) === "1").length > 1;
  const isRoutine = (entry: ChecklistEntry) =>
    stepsOf(entry).some(
      ({ text }) => isRepeated || (ROUTINE.test(text) && !isWrapper(entry.text) && entry !== root.children[0]),
    );

  const candidates = new Set(entries.filter((entry) => (isNamed(entry) ? !numbersItsTasks(entry) : isRoutine(entry))));
  const holdsAnother = (entry: ChecklistEntry) =>
    entriesUnder(entry).some((inner) => isNamed(inner) || (!isNamed(entry) && candidates.has(inner)));
  const chosen = new Set([...candidates].filter((entry) => !holdsAnother(entry)));
  const outermost = (entry: ChecklistEntry): ChecklistEntry[] =>
    chosen.has(entry) ? [entry] : entry.children.flatMap(outermost);
  return outermost(root);
}

/** A phase that is only prose is work too, where the phases beside it have tasks. */
function bareParts(root: ChecklistEntry): ChecklistEntry[] {
  const nounOf = ({ form, text }: ChecklistEntry) =>
    form === "heading" && PART_NAME.test(text) ? /\p{L}+/u.exec(text)?.[0].toLowerCase() : undefined;
  return [root, ...entriesUnder(root, ({ isTask }) => isTask)].flatMap(({ children }) => {
    const worked = children.filter(hasTasks);
    const nouns = new Set(worked.flatMap((entry) => nounOf(entry) ?? []));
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
  for (const box of entries.filter(
    ({ form, isTask, children }) => form === "item" && isTask && children.length === 0,
  )) {
    const heading = nameOf(box) && headings.get(nameOf(box));
    if (!heading || isWithin(box, heading)) continue;
    box.isTask = false;
    if (heading.isTask) heading.mark ||= box.mark;
  }
}
