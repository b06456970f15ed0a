import type { References } from "./references.ts";
import type { ChecklistStep } from "./steps.ts";

/** `waits`: each of `steps` waits for all of `others`, if any. `overlaps`: none need wait for one of `others`, nor the reverse. */
export interface Rule {
  type: "waits" | "overlaps";
  steps: ChecklistStep[];
  others: ChecklistStep[];
  /** False when it also names something that the plan does not have. */
  whole: boolean;
}

export interface RulesRead {
  rules: Rule[];
  /** Whether any part that sounds like a rule was left unread. */
  puzzling: boolean;
}

const MODAL = String.raw`(?:(?:all|both|each|also|can|may|must|should|will|needs? to|has to|have to|is|are|only)\s+)*`;
const GO = String.raw`(?:(?:start|begin|run|proceed|come|happen|complete|finish|be \w+)s?\s+)?(?:only\s+)?`;
const clause = (verb: string) => new RegExp(String.raw`^(.*?)\s*\b${MODAL}(?:${verb})\b:?\s*(.*)$`, "i");

const TOGETHER = clause(
  `${GO}(?:in parallel|parallel|concurrently|overlaps?|independent(?:ly)?)(?: with| to| of)?|no dependenc(?:y|ies) on`,
);
const FREE =
  /^(.*?)\s*\b(?:(?:has |have )?no (?:dependenc(?:y|ies)|prerequisites)|(?:can )?starts? immediately|(?:dependencies|prerequisites|depends on|blocked by):? (?:none|nothing|n\/a))$/i;
const AFTER = clause(
  `depends? (?:up)?on|dependent on|depends(?=:)|dependenc(?:y|ies)(?=:)|prerequisites?(?=:)|requires?|needs?(?! to)|waits? (?:for|on)|blocked by|${GO}(?:after|once)`,
);
const BEFORE = clause(`${GO}before|blocks?|unblocks?`);
const ARROW = /\s*(?:→|⟶|-+>|=>)\s*/;
const RULE_WORD = /\b(?:depend(?:s|ent|ency|encies)?|before|after|block(?:s|ed)?|requires?|waits?|until)\b|→|->/i;
/** Dashes, semicolons and full stops that are not inside parentheses. */
const CLAUSE_END = /(?:\s[-–—]\s(?!T?\d)|[;.]\s|,\s(?:and\s|but\s)?(?=blocks\b))(?![^(]*\))/i;

/** Reads one sentence. `owner` is its subject if it names none, as in "depends on T012" under a checkbox. */
export function readRules(sentence: string, references: References, owner?: ChecklistStep): RulesRead {
  const text = sentence
    .replace(/(?<!\.)\*|[`✓✔✅]|(?<!\w)_|_(?!\w)/gu, "")
    .replace(/\s+/g, " ")
    .trim();
  const [, label = "", afterLabel = ""] = /^([^:]+): (.+)$/.exec(text) ?? [];
  const labelled = references.find(label);
  let subjects = labelled.whole ? labelled.steps : owner ? [owner] : [];

  const reading: RulesRead = { rules: [], puzzling: false };
  for (const part of (labelled.whole ? afterLabel : text).replace(/\.$/, "").split(CLAUSE_END)) {
    const read = readClause(part, references, subjects);
    reading.rules.push(...(read?.rules ?? []));
    reading.puzzling ||= read ? read.rules.some((rule) => !rule.whole) : RULE_WORD.test(part.replace(/\(.*?\)/g, ""));
    subjects = read?.subjects ?? subjects;
  }
  return reading;
}

function readClause(
  text: string,
  references: References,
  implicit: ChecklistStep[],
): { rules: Rule[]; subjects: ChecklistStep[] } | undefined {
  if (ARROW.test(text)) return readChain(text, references);
  const [, condition, consequence] = /^((?:once|after) [^,]+), (.+)$/i.exec(text) ?? [];
  if (consequence) return readClause(`${consequence} ${condition}`, references, implicit);
  for (const form of [FREE, TOGETHER, AFTER, BEFORE]) {
    const [matched, subject = "", object = ""] = form.exec(text) ?? [];
    const named = subject === "" ? { steps: implicit, whole: true } : references.find(subject);
    if (matched === undefined || !named.whole || named.steps.length === 0) continue;
    const { steps } = named;
    const find = (phrase: string) => {
      const found = references.find(phrase, steps[0]);
      return { others: found.steps.filter((other) => form === TOGETHER || !steps.includes(other)), whole: found.whole };
    };

    if (form === FREE) return { subjects: steps, rules: [{ type: "waits", steps, others: [], whole: true }] };
    if (form === TOGETHER) {
      const [partners = "", blockers] = object.split(/\b(?:after|once)\b/i);
      const together = partners.replace(/\(.*?\)/g, "").trim()
        ? find(partners)
        : { others: steps, whole: steps.length > 1 };
      const rules: Rule[] = [{ type: "overlaps", steps, ...together }];
      if (blockers !== undefined) rules.push({ type: "waits", steps, ...find(blockers) });
      return { subjects: steps, rules };
    }
    const { others, whole } = find(object);
    const rule = form === AFTER ? { steps, others } : { steps: others, others: steps };
    return { subjects: steps, rules: [{ type: "waits", ...rule, whole }] };
  }
  return undefined;
}

/** "T001 → T002, T003 → T004" is the order of work. An arrow that runs against the file's order could mean either. */
function readChain(text: string, references: References): { rules: Rule[]; subjects: ChecklistStep[] } | undefined {
  const links = text
    .replace(/^[^:→>]+: /, "")
    .split(ARROW)
    .map((phrase) => references.find(phrase));
  const lines = links.map(({ steps }) => steps[0]?.entry.line ?? 0);
  if (!links.every(({ whole }, index) => whole && (lines[index] ?? 0) > (lines[index - 1] ?? 0))) return undefined;
  const rules = links
    .slice(1)
    .map(({ steps }, index): Rule => ({ type: "waits", steps, others: links[index]?.steps ?? [], whole: true }));
  return { rules, subjects: [] };
}
