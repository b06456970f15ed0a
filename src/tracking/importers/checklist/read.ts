import { basename, dirname } from "node:path";
import type { Item, Reader, ReadOptions, SourceFile } from "../item.ts";
import { refusal } from "../remarks.ts";
import { applyImpliedOrder, applyStatedOrder } from "./order.ts";
import { type ChecklistEntry, hasTasks, outlineOf, type Prose } from "./outline.ts";
import { References } from "./references.ts";
import { type Rule, readRules } from "./rules.ts";
import { type ChecklistStep, stepsOf } from "./steps.ts";

const ABOUT_ORDER = /depend|\border(ing)?\b|parallel(?! team| example)|sequenc/i;
/** Where a checkbox or a section says what it waits for: in a parenthesis, on a line of its own, or after a pause. */
const OWN_RULE =
  /(?:^|[(,;.]|\s[-–—]\s)[ \t*_-]*((?:depends|dependenc(?:y|ies)|prerequisites?|blocked by|blocks|requires|after)\b(?:[^()\n]|\([^()\n]*\))*)|\b((?:depends on|blocked by) (?:tasks? )?T?\d[^()\n]*)/gim;
const SURELY_A_RULE = /\b(?:depends? on|blocked by|must (?:complete|finish|be \w+) before)\b/i;
const LONGEST_RULE = 2000;

/** Reads an OpenSpec, Spec Kit or plain GitHub-flavoured task list. */
export const readChecklist: Reader = (files, options) => files.flatMap((file) => readPlan(file, options));

function readPlan(file: SourceFile, { remarks, parallel }: ReadOptions): Item[] {
  const conflict = file.text.search(/^<{7} .*\n(?:.*\n)*?={7}$/m);
  if (conflict >= 0)
    throw refusal(`${file.name}:${file.text.slice(0, conflict).split("\n").length}`, "a merge conflict is unresolved.");
  const plan = planOf(outlineOf(file), file);
  if (!hasTasks(plan))
    throw refusal(
      `${file.name}:1`,
      'found no checkboxes, such as "- [ ] Add search". If this is not a checklist, give --format.',
    );

  const steps = stepsOf(plan, file, remarks);
  const rules = statedRules(steps, (line, text) =>
    remarks.add("This rule was not understood in full", `${file.name}:${line}: ${text}`),
  );
  applyStatedOrder(rules);
  if (!parallel) applyImpliedOrder(steps, rules);
  return steps.map(({ item }) => item);
}

/** Sheds the headings that wrap everything, so that the plan's real sections come directly under it. */
function planOf(outline: ChecklistEntry, { name }: SourceFile): ChecklistEntry {
  let plan = outline;
  for (;;) {
    const [only, another] = plan.children.filter(hasTasks);
    if (!only || another || only.mark !== undefined) break;
    const isTitle = plan === outline && plan.children.length === 1 && !/^\W*(?:phase )?\d/i.test(only.text);
    if (!isTitle && only.children.some((child) => child.mark !== undefined)) break;
    const children = plan.children.flatMap((child) => (child === only ? only.children : [child]));
    plan = { ...plan, text: plan.text || only.text, prose: [...plan.prose, ...only.prose], children };
  }
  const fallback =
    /^tasks\.md$/i.test(basename(name)) && dirname(name) !== "." ? basename(dirname(name)) : basename(name);
  return { ...plan, text: plan.text || fallback };
}

function statedRules(steps: ChecklistStep[], onPuzzle: (line: number, text: string) => void): Rule[] {
  const references = new References(steps);
  const rules: Rule[] = [];
  const read = (text: string, line: number, mustBeRule: boolean, owner?: ChecklistStep) => {
    const reading = text.length > LONGEST_RULE ? { rules: [], puzzling: true } : readRules(text, references, owner);
    // Outside a section on dependencies, words such as "requires" and "after" are mostly just words.
    const meant = mustBeRule || SURELY_A_RULE.test(text);
    rules.push(...reading.rules.filter((rule) => meant || rule.whole));
    if (meant && (reading.puzzling || reading.rules.length === 0)) onPuzzle(line, text);
  };
  const readNotes = (note: ChecklistEntry, aboutOrder: boolean) => {
    for (const block of note.prose) {
      if (!block.isCode)
        for (const { text, line } of sentencesOf(block)) read(text, line, aboutOrder && !isCaptionOrLegend(text));
      else if (aboutOrder && /[→▼►>]/.test(block.text)) onPuzzle(block.line, "a diagram");
    }
    for (const child of note.children) readNotes(child, aboutOrder || ABOUT_ORDER.test(child.text));
  };

  for (const step of steps) {
    const { entry } = step;
    const heading = {
      text: entry.text.replace(/\s*\n\s*(?![\s*_]*\p{Lu}\p{L}+[ :])/gu, " "),
      line: entry.line,
      isCode: false,
    };
    for (const { text, line } of [heading, ...entry.prose.filter(({ isCode }) => !isCode).flatMap(sentencesOf)]) {
      const own = step.parent ? [...text.matchAll(OWN_RULE)] : [];
      const namesSubject = line !== entry.line && /^\W*(?:(?:tasks?|phases?|sections?) )?T?\d/i.test(text);
      if (namesSubject || !step.parent) read(text, line, false);
      else for (const [, set, inline] of own) read(set ?? inline ?? "", line, false, step);
    }
    for (const note of entry.children.filter((child) => !hasTasks(child))) readNotes(note, ABOUT_ORDER.test(note.text));
  }
  return rules;
}

/** A bullet or a line that opens in bold starts a sentence. Any other line goes on from the one above. */
function sentencesOf({ text, line }: Prose): { text: string; line: number }[] {
  let next = line;
  return text.split(/\n(?=\s*(?:[-*+]\s|\d+[.)]\s|\*\*|\||\p{Lu}))/u).map((part) => {
    const sentence = {
      text: part
        .replace(/^[\s>]*(?:[-*+]|\d+[.)])\s+/, "")
        .replace(/\s+/g, " ")
        .trim(),
      line: next,
    };
    next += part.split("\n").length;
    return sentence;
  });
}

function isCaptionOrLegend(text: string): boolean {
  return /:[*_]*$|marked \W?\[P\]/i.test(text);
}
