import type { Standing } from "../../../../model/task.ts";
import type { Usage } from "../../../../model/usage.ts";

export const STANDING_NAMES: Record<Standing, string> = {
  waiting: "Waiting",
  ready: "Ready",
  in_progress: "In progress",
  review: "In review",
  blocked: "Blocked",
  failed: "Failed",
  done: "Done",
  cancelled: "Cancelled",
};

export const PRIORITY_NAMES = ["Urgent", "High", "Normal", "Low", "Lowest"];

export function sentenceCase(word: string): string {
  return word.charAt(0).toUpperCase() + word.slice(1).replaceAll("_", " ");
}

export function count(amount: number, noun: string): string {
  return `${amount.toLocaleString("en")} ${noun}${amount === 1 ? "" : "s"}`;
}

export function tokens({ inputTokens, outputTokens }: Usage): string | undefined {
  const { format } = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });
  if ((inputTokens ?? outputTokens) === undefined) return undefined;
  return `${format(inputTokens ?? 0)} in, ${format(outputTokens ?? 0)} out`;
}

export function cost({ costUsd }: Usage): string | undefined {
  return costUsd === undefined ? undefined : `$${costUsd.toFixed(costUsd > 0 && costUsd < 0.01 ? 4 : 2)}`;
}

export function dateTime(time: string | number): string {
  const date = new Date(time);
  const year = date.getFullYear() === new Date().getFullYear() ? undefined : "numeric";
  return date.toLocaleString(undefined, { year, month: "short", day: "numeric", hour: "numeric", minute: "2-digit" });
}
