import { groupBy } from "../../model/group-by.ts";
import type { Source, Status } from "../../model/task.ts";
import { gistOfTitle, isRewritten, isRoutine, isSameSubject, isSameWording } from "./likeness.ts";

/** A task or a section, as a source has it or had it. */
export interface Worded {
  name: Pick<Source, "id" | "group">;
  title: string;
  /** Absent for a task that was not imported here. */
  description?: string | undefined;
  /** The title of its section, unless it is directly under the plan. */
  section: string | undefined;
  status: Status;
}

/** Under another title, a plan is the same only if it keeps this share of its tasks, and this many. */
const RETITLED = { share: 0.8, tasks: 5 };

/** A title as short as "Add the model" leans on its section. */
const MOST_VAGUE_WORDS = 3;

/** Of the plans that have stood at one path, the one that these items are a later state of. */
export function editionOf<T extends Worded & { edition: number }>(
  items: Worded[],
  known: T[],
): { edition: number; tasks: T[] } {
  const editions = [...groupBy(known, ({ edition }) => edition)].sort(([a], [b]) => b - a);
  const [latest = 0] = editions[0] ?? [];
  const fits = editions.map(([edition, tasks]) => ({ edition, tasks, fit: fitOf(items, tasks) }));
  // Going back to an earlier plan takes more than a title.
  const same =
    fits.find(({ fit }) => fit === "by its tasks") ?? fits.slice(0, 1).find(({ fit }) => fit === "otherwise");
  return same ?? { edition: latest + 1, tasks: [] };
}

/** What shows that they are one plan, if anything does. Rewriting a plan that nobody has begun loses nothing. */
function fitOf(items: Worded[], earlier: Worded[]): "by its tasks" | "otherwise" | undefined {
  const gistsOf = (all: Worded[]) =>
    new Set(all.filter(({ name }) => name.id !== undefined).map(({ title }) => gistOfTitle(title)));
  const [now, then] = [gistsOf(items), gistsOf(earlier)];
  const kept = [...now].filter((gist) => then.has(gist));
  const share = kept.length / Math.min(now.size, then.size);
  const [title = "plan", earlierTitle = "plan"] = [items, earlier].map(
    (all) => all.find(({ name }) => name.group === "plan")?.title,
  );
  const sameSubject = isSameSubject(title, earlierTitle);
  if (sameSubject === false)
    return share >= RETITLED.share && kept.length >= RETITLED.tasks ? "by its tasks" : undefined;
  const isTelling = kept.some((gist) => !isRoutine(gist));
  if ((share > 0.5 && isTelling) || share === 1) return "by its tasks";
  return (sameSubject && isTelling) || earlier.every(({ status }) => status === "open") ? "otherwise" : undefined;
}

/** Whether the task may stand for the item. Work that is begun or over counts only for what it was asked to do. */
export function mayStandFor(task: Worded, item: Worded): boolean {
  const isAtStake =
    item.status !== "done" && item.status !== "cancelled" && !["open", "blocked", "failed"].includes(task.status);
  if (!isAtStake || item.name.id === undefined) return true;
  if (isRewritten(task.description ?? "", item.description ?? "")) return false;
  const gist = gistOfTitle(item.title);
  const hasMoved = task.section && item.section && isSameSubject(task.section, item.section) === false;
  return (
    isSameWording(gistOfTitle(task.title), gist) &&
    !(hasMoved && (isRoutine(gist) || gist.split(" ").length <= MOST_VAGUE_WORDS))
  );
}
