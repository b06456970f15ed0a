import { type ChecklistEntry, hasTasks, type Prose } from "./entry.ts";
import { readGraph, type StatedGraph } from "./graph.ts";
import { References } from "./references.ts";
import { type Rule, readRules } from "./rules.ts";
import type { ChecklistStep } from "./steps.ts";

export interface StatedOrder {
  rules: Rule[];
  graph: StatedGraph | undefined;
}

const ABOUT_ORDER = /depend|\border(ing)?\b|parallel(?! team| example)|sequenc/i;
/** Where a checkbox or a section says what it waits for: in a parenthesis, on a line of its own, or after a pause. */
const OWN_RULE =
  /(?:^|[(,;.]|\s[-–—]\s)[ \t*_-]*((?:depends|dependenc(?:y|ies)|prerequisites?|blocked by|blocks|requires|after)\b(?:[^()\n]|\([^()\n]*\))*)|\b((?:depends on|blocked by) (?:tasks? )?T?\d[^()\n]*)/gim;
const SURELY_A_RULE = /\b(?:depends? on|blocked by|must (?:complete|finish|be \w+) before)\b/i;
const LONGEST_RULE = 2000;

/** Finds what the plan says of the order of its steps, wherever it says it. */
export function statedOrder(steps: ChecklistStep[], onPuzzle: (line: number, text: string) => void): StatedOrder {
  const references = new References(steps);
  const rules: Rule[] = [];
  let graph: StatedGraph | undefined;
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
      else if (aboutOrder && /[→▼►>]|"waves"/.test(block.text)) {
        const drawn = readGraph(block.text, references);
        if (drawn) graph ??= drawn;
        else onPuzzle(block.line, "a diagram");
      }
    }
    for (const child of note.children) readNotes(child, aboutOrder || ABOUT_ORDER.test(child.text));
  };

  for (const step of steps) {
    const { entry } = step;
    const heading = {
      text: entry.text.replace(/\s*\n\s*(?![\s*_]*\p{Lu}\p{L}+[ :])/gu, " "),
      line: entry.line,
    };
    for (const { text, line } of [heading, ...entry.prose.filter(({ isCode }) => !isCode).flatMap(sentencesOf)]) {
      const own = step.parent ? [...text.matchAll(OWN_RULE)] : [];
      const namesSubject = line !== entry.line && /^\W*(?:(?:tasks?|phases?|sections?) )?T?\d/i.test(text);
      if (namesSubject || !step.parent) read(text, line, false);
      else for (const [, set, inline] of own) read(set ?? inline ?? "", line, false, step);
    }
    const notes = entry.isTask ? [] : entry.children.filter((child) => child.form === "heading" && !hasTasks(child));
    for (const note of notes) readNotes(note, ABOUT_ORDER.test(note.text));
  }
  return { rules, graph };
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
  return /^[-*_ ]*$|:[*_]*$|marked \W?\[P\]/i.test(text);
}
