import { diffArrays } from "diff";

export type Side = "mine" | "theirs";

/** The lines of the original from `from` up to `to` became these. */
interface Change {
  side: Side;
  from: number;
  to: number;
  lines: string[];
}

const LONGEST_DIFF_MS = 1000;

/**
 * Both sides' changes to a text. Where they changed the same lines, those of `winner` are taken. Unlike diff3, it sees
 * no conflict in changes that only touch, such as a paragraph that each side added at the end.
 */
export function mergeLines(base: string, texts: Record<Side, string>, winner: Side): string {
  const original = linesOf(base);
  const changes = (["theirs", "mine"] as const)
    .flatMap((side) => changesTo(original, linesOf(texts[side]), side))
    .sort((a, b) => a.from - b.from || a.to - b.to);
  const kept = overlapping(changes).flatMap((group) =>
    group.length === 1 ? group : group.filter(({ side }) => side === winner),
  );
  const merged = kept.flatMap(({ from, lines }, index) => [
    ...original.slice(kept[index - 1]?.to ?? 0, from),
    ...lines,
  ]);
  return [...merged, ...original.slice(kept.at(-1)?.to ?? 0)].join("\n");
}

function changesTo(original: string[], changed: string[], side: Side): Change[] {
  const parts = diffArrays(original, changed, { timeout: LONGEST_DIFF_MS });
  if (!parts) return [{ side, from: 0, to: original.length, lines: changed }];
  const changes: Change[] = [];
  let at = 0;
  for (const { added, removed, value } of parts) {
    const from = at;
    if (!added) at += value.length;
    if (!added && !removed) continue;
    const begun = changes.at(-1)?.to === from ? changes.pop() : undefined;
    changes.push({ side, from: begun?.from ?? from, to: at, lines: added ? value : (begun?.lines ?? []) });
  }
  return changes;
}

/** In groups that change the same lines, or add the same ones at the same place. */
function overlapping(changes: Change[]): Change[][] {
  const groups: Change[][] = [];
  let end = 0;
  for (const [index, change] of changes.entries()) {
    const last = changes[index - 1];
    const isRepeat = last?.from === change.from && last.lines.join("\n") === change.lines.join("\n");
    if (change.from < end || isRepeat) groups.at(-1)?.push(change);
    else groups.push([change]);
    end = Math.max(end, change.to);
  }
  return groups;
}

function linesOf(text: string): string[] {
  return text === "" ? [] : text.split(/\r?\n/);
}
