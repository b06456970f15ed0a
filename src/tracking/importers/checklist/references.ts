import { isGroup } from "../item.ts";
import type { ChecklistStep } from "./steps.ts";

export interface Found {
  steps: ChecklistStep[];
  /** False if any part of the phrase named nothing. */
  whole: boolean;
}

const NOUN = /^(?:(tasks?|items?)|phases?|sections?|steps?|stages?|parts?|milestones?)\s+/;
const FILLER =
  /^(?:(?:all|both|the|of|only|completion)\s+)+|(?:\s+(?:phases?|sections?|tasks|completion|completes?|completed|done|finish(?:es|ed)?|being|is|are|to|be|first))+$/g;
const RANGE = /^(.+?)\s*(?:[-–—]|\.\.+|\sto\s|\sthrough\s)\s*(.+)$/;
const STORY = /\b(?:user story|story|us)\s*(\d+)\b/i;
/** Separators that are not inside parentheses. */
const SEPARATOR = /(?:,\s*and\s|,|\sand\s|\s[+&]\s|\/)(?![^(]*\))/;

/** Finds the steps that a rule names: "3.x", "T012-T015", "Sections 2, 6", "Setup (Phase 1)", "all user stories". */
export class References {
  readonly #sections: ChecklistStep[];
  readonly #tasks: ChecklistStep[];
  readonly #numbered = { sections: new Map<string, ChecklistStep[]>(), tasks: new Map<string, ChecklistStep[]>() };

  constructor(steps: ChecklistStep[]) {
    this.#sections = steps.filter((step) => step.parent && isGroup(step.item));
    this.#tasks = steps.filter((step) => !isGroup(step.item));
    for (const step of steps) {
      const index = this.#numbered[isGroup(step.item) ? "sections" : "tasks"];
      if (step.number) index.get(plain(step.number))?.push(step) ?? index.set(plain(step.number), [step]);
    }
  }

  /** `subject` is the step that "previous" and "other" are seen from. */
  find(phrase: string, subject?: ChecklistStep): Found {
    const text = phrase.toLowerCase().trim();
    const named = this.#byName(bare(text), subject);
    if (named && !text.includes("(")) return { steps: named, whole: true };
    const wantsTask = /^(tasks?|items?)\b/.test(text) || !NOUN.test(text);
    const parts = text.split(SEPARATOR).filter((part) => part.trim() !== "");
    const found = parts.map((part) => this.#part(part, wantsTask, subject));
    return { steps: found.flatMap((steps) => steps ?? []), whole: found.length > 0 && found.every(Boolean) };
  }

  /** A parenthesis is usually a comment, but in "Tests (T004-T007)" it is the reference. */
  #part(part: string, wantsTask: boolean, subject?: ChecklistStep): ChecklistStep[] | undefined {
    const outer = bare(part);
    const inner = /\(([^)]*)\)/
      .exec(part)?.[1]
      ?.split(SEPARATOR)
      .map((text) => this.#byNumber(bare(text), true));
    return (
      this.#byNumber(outer, wantsTask) ??
      (inner?.every(Boolean) ? inner.flatMap((steps) => steps ?? []) : undefined) ??
      this.#byName(outer, subject)
    );
  }

  #byNumber(text: string, preferTask: boolean): ChecklistStep[] | undefined {
    const noun = NOUN.exec(text);
    const wantsTask = noun ? noun[1] !== undefined : preferTask;
    const number = text.slice(noun?.[0].length);
    const one = this.#one(number, wantsTask);
    if (one) return [one];

    const prefix = /^(.+\.)[x*]$/.exec(number)?.[1];
    const family = prefix ? this.#tasks.filter((task) => task.number?.startsWith(prefix)) : [];
    if (family.length > 0) return family;

    const [, from = number.replace(/\+$/, ""), to] = RANGE.exec(number) ?? [];
    const first = this.#one(from, wantsTask);
    if (!first) return undefined;
    const peers = isGroup(first.item) ? this.#sections.filter(({ parent }) => parent === first.parent) : this.#tasks;
    const last =
      to === undefined
        ? peers.at(-1)
        : this.#one(to.replace(NOUN, "").replace(/^(?=\d+$)/, from.startsWith("t") ? "t" : ""), wantsTask);
    const range = last ? peers.slice(peers.indexOf(first), peers.indexOf(last) + 1) : [];
    return range.length > 0 ? range : undefined;
  }

  #one(number: string, wantsTask: boolean): ChecklistStep | undefined {
    const { sections, tasks } = this.#numbered;
    const whole = /^(.+)\.[x*]$/.exec(number)?.[1];
    const [story, digits] = STORY.exec(number) ?? [];
    if (story === number) return only(this.#stories().filter((step) => STORY.exec(step.item.title)?.[1] === digits));
    const key = plain(whole ?? number);
    if (whole !== undefined) return only(sections.get(key));
    return only(wantsTask ? (tasks.get(key) ?? sections.get(key)) : (sections.get(key) ?? tasks.get(key)));
  }

  #byName(name: string, subject?: ChecklistStep): ChecklistStep[] | undefined {
    if (/^(?:(?:desired|other)\s+)?(?:user\s+)?stories$/.test(name)) return some(this.#stories());
    const siblings = subject?.parent?.children ?? [];
    const earlier = siblings.slice(0, subject && siblings.indexOf(subject));
    const [, relation, single] =
      /^(previous|prior|preceding|earlier|above|others?)(?: (phase|section|step|task)| \w+)?$/.exec(name) ?? [];
    if (relation?.startsWith("other")) return some(siblings.filter((step) => step !== subject));
    if (relation) return some(single ? earlier.slice(-1) : earlier);
    if (name.length < 3) return undefined;
    const titled = this.#sections.filter((section) => `${nameOf(section)} `.startsWith(`${name} `));
    const section = only(titled) ?? only(titled.filter((step) => nameOf(step) === name));
    return section && [section];
  }

  /** Spec Kit's phases for user stories, without the subsections that repeat their names. */
  #stories(): ChecklistStep[] {
    const isStory = (step?: ChecklistStep) => step?.parent !== undefined && STORY.test(step.item.title);
    return this.#sections.filter((section) => isStory(section) && !isStory(section.parent));
  }
}

/** Without comments and the words around a name. "The previous phase" keeps its noun, which says how many. */
function bare(text: string): string {
  const words = text
    .replace(/\([^)]*\)?/g, " ")
    .replace(/[\s.:]+$/, "")
    .replace(/\s+/g, " ")
    .trim();
  return /^(the )?(previous|prior|preceding) \w+[^s]$/.test(words)
    ? words.replace(/^the /, "")
    : words.replace(FILLER, "");
}

/** T12 is T012. */
function plain(number: string): string {
  return number.replace(/^t-?0*(?=\d)/, "t");
}

function nameOf({ item, number }: ChecklistStep): string {
  const title = item.title.toLowerCase().replaceAll("*", "");
  const start = number === undefined ? 0 : title.search(new RegExp(`\\b${number}\\b`)) + number.length;
  return title
    .slice(start)
    .replace(/^[^\p{L}\p{N}]+/u, "")
    .replace(/[:(].*/, "")
    .trim();
}

function only(steps: ChecklistStep[] | undefined): ChecklistStep | undefined {
  return steps?.length === 1 ? steps[0] : undefined;
}

function some(steps: ChecklistStep[]): ChecklistStep[] | undefined {
  return steps.length > 0 ? steps : undefined;
}
