import { oneLine } from "../../../model/text.ts";
import type { TreeTask } from "../../../model/tracker.ts";
import { nameIn } from "../../../tracking/trackers/ids.ts";
import { isHostedId } from "../../../tracking/trackers/source.ts";

/** GitHub takes 256 characters. */
const LONGEST_TITLE = 250;

export function fitTitle(text: string): string {
  const title = oneLine(text);
  return title.length > LONGEST_TITLE ? `${title.slice(0, LONGEST_TITLE).replace(/\p{Surrogate}$/u, "")}…` : title;
}

/** A title could close other issues or mention people, so it is left for the service to show, or put in a code span. */
export function mention({ id, title }: Pick<TreeTask, "id" | "title">, closes = true): string {
  return isHostedId(id) ? `${closes ? "Closes" : "Part of"} ${nameIn(id)}` : codeSpan(`${title} (${id})`);
}

export function codeSpan(text: string): string {
  return `\`${oneLine(text).replaceAll("`", "'")}\``;
}

/** For a branch. Without hyphens, since Linear would take `ENG-12` there to close that issue, finished or not. */
export function slugOf(id: string): string {
  return nameIn(id).replaceAll("-", "").replace(/\W+/g, "-").toLowerCase();
}
