import { seededRandom } from "../random.ts";

export interface MadeUpTask {
  /** From 1, in the order of creation. */
  number: number;
  title: string;
  description: string;
  priority: number;
  label: string;
  done: boolean;
  /** Null for a project. */
  parent: number | null;
  dependsOn: number[];
  createdAt: string;
}

const STEPS_PER_PROJECT = 20;
const DESCRIPTION_LENGTH = 500;

/** Of every five projects, two are finished, one is not begun, and two are part-way: 60% of all steps are done. */
const STEPS_DONE = [20, 13, 0, 20, 7];

/** Half of all descriptions have this word, and nothing else does. */
export const COMMON_WORD = "webhook";

const ACTIONS = ["Speed up", "Repair", "Rename", "Translate", "Retire", "Describe", "Simplify", "Measure"];
const PARTS = ["basket", "catalogue", "checkout", "delivery", "invoice", "login", "refund", "review", "stock", "tax"];
const WORDS =
  `when a customer opens the page twice it shows an old total and nobody is told so keep each order as it was
  saved then compare both copies before any payment starts because support cannot undo that later`.split(/\s+/);

/** The same tasks every time: projects of twenty steps, each of which waits for up to three earlier ones. */
export function madeUpTasks(size: number): MadeUpTask[] {
  const random = seededRandom(1);
  const oneOf = (words: string[]) => words[random(words.length)] ?? "";

  return Array.from({ length: size }, (_, index) => {
    const number = index + 1;
    const step = index % (STEPS_PER_PROJECT + 1);
    const project = number - step;
    const stepsDone = STEPS_DONE[Math.floor(index / (STEPS_PER_PROJECT + 1)) % STEPS_DONE.length] ?? 0;
    const blockers = Array.from({ length: step > 1 ? random(4) : 0 }, () => project + 1 + random(step - 1));
    let description = number % 2 === 0 ? `The ${COMMON_WORD}` : "The form";
    while (description.length < DESCRIPTION_LENGTH) description += ` ${oneOf(WORDS)}`;
    return {
      number,
      title: `${oneOf(ACTIONS)} the ${oneOf(PARTS)} page ${number}`,
      description: `${description}.`,
      priority: random(5),
      label: oneOf(PARTS),
      done: step === 0 ? stepsDone === STEPS_PER_PROJECT && number + STEPS_PER_PROJECT <= size : step <= stepsDone,
      parent: step === 0 ? null : project,
      dependsOn: [...new Set(blockers)],
      createdAt: new Date(Date.UTC(2026, 0, 1, 0, index)).toISOString(),
    };
  });
}
