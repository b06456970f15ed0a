import { wordsOf } from "../similarity.ts";
import type { ChangedFile } from "./change.ts";
import { linesIn } from "./files.ts";

/** The names that took the place of `name` in lines that are otherwise the same. `own` is its definition's line. */
export function namesInPlaceOf(name: string, own: string, files: ChangedFile[]): Set<string> {
  const names = new Set<string>();
  for (const { before, after } of files) {
    if (!before || !after || !before.text.includes(name)) continue;
    const gained = [...linesIn(after)].filter((line) => !linesIn(before).has(line));
    for (const line of linesIn(before)) {
      if (line === own || linesIn(after).has(line) || !wordsOf(line).includes(name)) continue;
      const [head = "", ...rest] = line.split(name);
      const tail = rest.join(name);
      for (const now of gained) {
        if (now.startsWith(head) && now.endsWith(tail)) names.add(now.slice(head.length, now.length - tail.length));
      }
    }
  }
  return names;
}
