import { CoppiceError } from "./errors.ts";
import { KINDS, type Kind, STATUSES, type Status } from "./task.ts";

/** Folds the differences between `dependsOn`, `depends_on` and `Depends On`. */
export function foldWord(word: string): string {
  return word.toLowerCase().replace(/[\s_-]+/g, "");
}

function vocabulary<T extends string | number>(
  what: string,
  values: readonly T[],
  aliases: Record<string, T>,
): (input: unknown) => T {
  const words = new Map([...values.map((value) => [foldWord(`${value}`), value] as const), ...Object.entries(aliases)]);
  return (input) => {
    const text = String(input);
    // A leading dash is a sign, not a separator: -1 is no priority.
    const value = text.trim().startsWith("-") ? undefined : words.get(foldWord(text));
    if (value !== undefined) return value;
    throw new CoppiceError("invalid_input", `"${text}" is not a ${what}. Use one of: ${values.join(", ")}.`);
  };
}

export const parseStatus = vocabulary<Status>("status", STATUSES, {
  incoming: "open",
  todo: "open",
  claimed: "in_progress",
  provisional: "review",
  completed: "done",
  closed: "done",
  canceled: "cancelled",
});

export const parseKind = vocabulary<Kind>("kind", KINDS, { epic: "project" });

export const parsePriority = vocabulary<number>("priority", [0, 1, 2, 3, 4], {
  p0: 0,
  p1: 1,
  p2: 2,
  p3: 3,
  p4: 4,
  urgent: 0,
  critical: 0,
  highest: 0,
  high: 1,
  medium: 2,
  normal: 2,
  low: 3,
  lowest: 4,
});
