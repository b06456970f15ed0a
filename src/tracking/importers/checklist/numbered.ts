import type { OnGuess } from "./choose-tasks.ts";
import { type ChecklistEntry, entriesUnder, hasTasks } from "./entry.ts";
import { isAboutPlan, isExplanation, isNotWork, isOrder, isStepList, isWork } from "./headings.ts";
import { BARE_NUMBER_NAME, numberIn, PART_NAME, STEP_NAME } from "./labels.ts";

const PLAN_WORD = /(?<![a-z])plan|计划|計画|計劃|方案|план|계획/i;
const CHANGE_NAME = /^\W*(?:change|fix|feature|item|workstream|pr|commit) #?\d+\w?\W*[:.–—-]/i;
const WHOLE = "The plan lists no tasks, so all of it is one task";
const GUESS = "The plan has no checkboxes for its tasks, so they are taken from what is under";

/**
 * The tasks of a plan as a plan mode writes it: its phases, or else the steps under the heading that says what to do. A
 * numbered list anywhere else is as likely to be decisions or findings.
 */
export function tasksWithoutBoxes(top: ChecklistEntry, path: string, onGuess: OnGuess): ChecklistEntry[] {
  // Phases may follow "## Overview" with no heading of their own.
  const parts = [partsIn(top), top.children.flatMap(partsIn)].find(({ length }) => length > 0) ?? [];
  if (parts.length > 0) return parts;

  const headings = entriesUnder(top, isNotWork).filter(({ form }) => form === "heading");
  // "Steps" under one of several numbered pieces of work are only that piece's.
  const pieces = numberedHeadings(top).filter(({ text }) => !isWork(text));
  const isInPiece = ({ line }: ChecklistEntry) => pieces.some((piece) => piece.line < line && line <= piece.end);
  const work = headings.filter((heading) => isWork(heading.text) && !(pieces.length > 1 && isInPiece(heading)));
  const isPlan = PLAN_WORD.test(`${top.text} ${path}`);
  const anywhere = isPlan ? headings : [];
  const ways = [
    [work, numberedHeadings],
    [work.filter(({ text }) => !isOrder(text)), numberedSteps],
    [[top], numberedHeadings],
    [[top, ...work], namedChanges],
    // It most often sums up steps that have sections of their own.
    [work.filter(({ text }) => isOrder(text)), numberedSteps],
    [[top], numberedSteps],
    [work.filter(({ text }) => isStepList(text)), bulletSteps],
    [work.filter(({ text }) => !isExplanation(text)), subheadings],
    [anywhere, numberedHeadings],
    [anywhere, runningSteps],
  ] as const;
  for (const [places, stepsIn] of ways) {
    const [best] = places
      .map((place) => ({ place, steps: stepsIn(place) }))
      .sort((a, b) => b.steps.length - a.steps.length);
    if (!best || best.steps.length < 2) continue;
    const { place, steps } = best;
    onGuess(GUESS, place);
    adopt(place, new Set(steps));
    return steps;
  }
  // Checkboxes that are left are its checks, if it says elsewhere what to do.
  const isChecklist = hasTasks(top) && (work.length === 0 || work.some(hasTasks));
  if (!isPlan || headings.length === 0 || isChecklist) return [];
  onGuess(WHOLE, top);
  return [top];
}

/** Makes these steps children of the headings that they stand under. */
function adopt(place: ChecklistEntry, steps: Set<ChecklistEntry>): void {
  for (const owner of [place, ...subheadings(place)]) {
    const own = [...owner.numbered, ...owner.bullets].filter((step) => steps.has(step));
    owner.children = [...owner.children, ...own].sort((a, b) => a.line - b.line);
  }
}

function partsIn(entry: ChecklistEntry): ChecklistEntry[] {
  return subheadings(entry).flatMap((child) => (PART_NAME.test(child.text) ? smallestParts(child) : partsIn(child)));
}

/** "Phase 2" is one task, unless headings such as "2.1" or "Step 4" divide it. */
function smallestParts(entry: ChecklistEntry): ChecklistEntry[] {
  const numberOf = ({ text }: ChecklistEntry) => numberIn(text, PART_NAME) ?? numberIn(text, BARE_NUMBER_NAME) ?? "";
  const continues = (number: string) =>
    number.startsWith(numberOf(entry)) && /^[.a-z]/.test(number.slice(numberOf(entry).length));
  const divides = (child: ChecklistEntry) =>
    continues(numberOf(child)) || (PART_NAME.test(child.text) && !STEP_NAME.test(entry.text));
  const parts = entry.children.filter((child) => child.form === "heading" && divides(child));
  return parts.length > 1 ? parts.flatMap(smallestParts) : [entry];
}

function subheadings({ children }: ChecklistEntry): ChecklistEntry[] {
  return children.filter((child) => child.form === "heading" && !isNotWork(child));
}

/** A document that numbers its overview and its risks too, or only its later headings, is numbering chapters. */
function numberedHeadings({ children }: ChecklistEntry): ChecklistEntry[] {
  const numbered = children.filter(({ form, text }) => form === "heading" && BARE_NUMBER_NAME.test(text));
  const [first] = numbered;
  const areChapters =
    first &&
    (!/^[01]\b|^1[a-z]/.test(numberIn(first.text, BARE_NUMBER_NAME) ?? "") ||
      (isNotWork(first) && numbered.filter(isNotWork).length > 1));
  return areChapters ? [] : numbered.filter(({ text }) => !isAboutPlan(text)).flatMap(smallestParts);
}

function namedChanges(place: ChecklistEntry): ChecklistEntry[] {
  return subheadings(place).filter(({ text }) => CHANGE_NAME.test(text));
}

/** Cursor loses the indent of a bullet's own bullets, so where some open in bold, only those are steps. */
function bulletSteps(place: ChecklistEntry): ChecklistEntry[] {
  const bullets = subheadings(place).length > 0 ? [] : place.bullets;
  const named = bullets.filter(({ text }) => text.startsWith("**"));
  return named.length > 1 && named[0] === bullets[0] ? named : bullets;
}

/** One list that runs on under several headings. */
function runningSteps(place: ChecklistEntry): ChecklistEntry[] {
  const lists = subheadings(place)
    .map(({ numbered }) => numbered)
    .filter(({ length }) => length > 0);
  const steps = lists.flat();
  return lists.length > 1 && steps.every(({ text }, index) => text.startsWith(`${index + 1}. `)) ? steps : [];
}

/** Where steps are paragraphs that begin "Step 2:", a numbered list belongs to one of them. */
function numberedSteps(place: ChecklistEntry): ChecklistEntry[] {
  const { numbered } = place;
  if (numbered.length === 0) return runningSteps(place);
  const paragraphs = numbered.filter(({ margin }) => !margin);
  return paragraphs.length > 1
    ? paragraphs
    : numbered.filter(({ caption = "" }) => !isNotWork({ form: "heading", text: caption }));
}
