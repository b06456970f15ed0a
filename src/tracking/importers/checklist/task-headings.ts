import { type ChecklistEntry, entriesUnder } from "./entry.ts";
import { isNotWork, isWrapper } from "./headings.ts";
import { numberIn, STEP_NAME, TASK_NAME, takeLabels } from "./labels.ts";

const ROUTINE = /\b(?:failing tests?|commit)\b/i;

/** "Task 3: …", and any heading whose checkboxes are the steps of one change: write the test, see it fail, commit. */
export function taskHeadings(root: ChecklistEntry): ChecklistEntry[] {
  const entries = entriesUnder(root);
  const named = namedHeadings(root);
  const isRepeated = entries.filter((entry) => numberIn(stepsOf(entry)[0]?.text ?? "", STEP_NAME) === "1").length > 1;
  const isWholePlan = (entry: ChecklistEntry) => isWrapper(entry.text) || entry === root.children[0];
  const isRoutine = (entry: ChecklistEntry) =>
    stepsOf(entry).some(({ text }) => isRepeated || (ROUTINE.test(text) && !isWholePlan(entry)));

  const candidates = new Set(
    entries.filter((entry) => (named.has(entry) ? !numbersItsTasks(entry) : isRoutine(entry))),
  );
  const holdsAnother = (entry: ChecklistEntry) =>
    entriesUnder(entry).some((inner) => named.has(inner) || (!named.has(entry) && candidates.has(inner)));
  const outermost = (entry: ChecklistEntry): ChecklistEntry[] =>
    candidates.has(entry) && !holdsAnother(entry) ? [entry] : entry.children.flatMap(outermost);
  return outermost(root);
}

/** Less those that only comment on a task: one that a checkbox divides up, or any task from among the notes. */
function namedHeadings(root: ChecklistEntry): Set<ChecklistEntry> {
  const numberOf = ({ text }: ChecklistEntry) => numberIn(text, TASK_NAME);
  const isNamed = (entry: ChecklistEntry) => entry.form === "heading" && (entry.mark ?? numberOf(entry)) !== undefined;
  const outsideNotes = new Set(entriesUnder(root, (entry) => entry !== root.children[0] && isNotWork(entry)));
  const tasks = [...outsideNotes].filter((entry) => entry.isTask || isNamed(entry));
  const divided = new Set(
    tasks.filter(({ isTask, children }) => isTask && children.length > 0).flatMap((box) => numberOf(box) ?? []),
  );
  const listed = new Set(tasks.map(numberOf));
  const hasOnlyBoxes = tasks.length > 0 && !tasks.some(isNamed);
  // Many plans put "### Task 1" straight after "## Architecture", with no heading for the tasks.
  const isComment = (entry: ChecklistEntry) =>
    !outsideNotes.has(entry) && (listed.has(numberOf(entry)) || (hasOnlyBoxes && stepsOf(entry).length === 0));
  return new Set(
    entriesUnder(root).filter((entry) => isNamed(entry) && !divided.has(numberOf(entry) ?? "") && !isComment(entry)),
  );
}

/** Its checkboxes, if most are named "Step 1", "Step 2" and so on. */
function stepsOf({ form, children }: ChecklistEntry): ChecklistEntry[] {
  const boxes = form === "heading" ? children.filter((child) => child.form === "item" && child.mark !== undefined) : [];
  const steps = boxes.filter(({ text }) => /^\d+$/.test(numberIn(text, STEP_NAME) ?? ""));
  return steps.length * 2 > boxes.length ? steps : [];
}

/** Ids such as `2.1` and `T004`, or numbers that go on from an earlier list, make checkboxes tasks wherever they stand. */
export function numbersItsTasks(entry: ChecklistEntry): boolean {
  const boxes = boxesOf(entry);
  const ids = boxes.flatMap(({ text }) => (STEP_NAME.test(text) ? [] : (takeLabels(text).id ?? [])));
  return ids.length * 2 > boxes.length && ids[0] !== "1";
}

/** Its checkboxes that are not under another. */
function boxesOf(entry: ChecklistEntry): ChecklistEntry[] {
  return entry.children.flatMap((child) => (child.isTask ? [child] : boxesOf(child)));
}
