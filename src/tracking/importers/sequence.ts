import { isFinished } from "../../model/task.ts";
import type { Item } from "./item.ts";

/** Makes each item wait for the last unfinished one before it, unless any of them says what it waits for. */
export function inSequence(items: Item[]): Item[] {
  if (items.some(({ dependsOn }) => dependsOn.length > 0)) return items;
  let awaited: string[] = [];
  for (const item of items) {
    item.impliedAfter = awaited;
    if (!isFinished(item.status)) awaited = [item.key];
  }
  return items;
}
