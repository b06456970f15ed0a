import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { groupBy } from "../../model/group-by.ts";
import { taskIdFromDigest } from "../../model/ids.ts";
import { isFinished, type Source } from "../../model/task.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { fileRecord } from "../../platform/store/file-index.ts";
import { type ImportedTask, importedTasks, readBaseline } from "../../platform/store/imports.ts";
import { editionOf, mayStandFor, type Worded } from "./editions.ts";
import { type Format, holdsOnePlan, isChecklist } from "./formats.ts";
import type { Item } from "./item.ts";
import { gistOfTitle } from "./likeness.ts";
import type { Baseline } from "./merge.ts";
import { scoped, unscoped } from "./origin.ts";
import type { Remarks } from "./remarks.ts";

export interface Provenance {
  format: Format;
  /** The path from the checkout of the item's source. */
  pathOf(item: Item): string;
}

export interface Identified {
  id: string;
  source: Source | null;
  item: Item;
}

type Known = ImportedTask & Pick<Worded, "description"> & { scope: string | undefined };
type ItemName = Pick<Item, "name" | "scope" | "title">;

const byName = ({ name, scope = "" }: ItemName) => `${scope}\0${name.id?.toLowerCase() ?? `\0${name.group}`}`;
const byTitle = ({ name, title }: ItemName) => `${name.id === undefined}\0${title}`;
const byGist = ({ name, title }: ItemName) => `${name.id === undefined}\0${gistOfTitle(title)}`;
const byBoth = (named: ItemName) => `${byName(named)}\0${named.title}`;

/**
 * Gives each item the task that an earlier import made of it, or else an id that every clone would give it.
 * `left` are the tasks of that import that no item stands for.
 */
export function identify(
  workspace: Workspace,
  items: Item[],
  { format, pathOf }: Provenance,
  remarks: Remarks,
): { identified: Identified[]; left: ImportedTask[] } {
  if (items.every((item) => item.native)) {
    return { identified: items.map((item) => ({ id: item.key, source: item.native?.source ?? null, item })), left: [] };
  }
  const stored = importedTasks(workspace.db).map((task) => ({ ...task, ...unscoped(task.origin) }));
  const known = groupBy(stored, ({ path }) => path);
  const freshId = idMaker(workspace);
  const found = new Map<Item, Identified>();
  const left: Known[] = [];

  for (const [given, own] of groupBy(items, pathOf)) {
    const path = known.has(given) ? given : (formerPath(workspace, own, format, given, known) ?? given);
    if (path !== given) remarks.add("Recognised as what was imported earlier from", path);
    const scopes = groupBy(known.get(path) ?? [], ({ scope }) => scope);
    for (const [scope, part] of groupBy(own, ({ scope }) => scope)) {
      const { edition, matches, unmatched } = match(workspace, part, scopes.get(scope) ?? [], format, remarks);
      const place = { origin: scoped(path, scope), ...(edition > 1 && { edition: `${edition}` }) };
      for (const item of part) {
        const id = matches.get(item) ?? freshId(`${path}\0${byName(item)}${edition > 1 ? `\0edition ${edition}` : ""}`);
        found.set(item, { id, source: { format, ...item.name, ...place }, item });
      }
      for (const task of unmatched) left.push(task);
      scopes.delete(scope);
    }
    for (const task of [...scopes.values()].flat()) left.push(task);
  }
  return { identified: items.flatMap((item) => found.get(item) ?? []), left };
}

function match(
  workspace: Workspace,
  items: Item[],
  known: Known[],
  format: Format,
  remarks: Remarks,
): { edition: number; matches: Map<Item, string>; unmatched: Iterable<Known> } {
  const isPlan = holdsOnePlan(format);
  // Every repository numbers its issues from 1.
  const reusesIds = isPlan || format === "github";
  const worded = withSections(items, ({ key }) => key);
  const earlier = withSections(reusesIds ? known.map((task) => asImported(workspace, task)) : known, ({ id }) => id);
  const { edition, tasks } = isPlan ? editionOf(worded, earlier) : { edition: 1, tasks: earlier };
  if (tasks.length === 0 && known.length > 0) {
    remarks.add("This is a new plan where another was imported, so all its tasks are new", items[0]?.where ?? "");
    for (const { id, title, name, status, edition: former } of known)
      if (former === edition - 1 && name.id !== undefined && !isFinished(status))
        remarks.add("Unfinished tasks of the earlier plan are left as they are", `${id} (${title})`);
  }

  const matches = new Map<Item, string>();
  const unmatched = new Set(tasks);
  for (const likeness of isPlan ? [byBoth, byTitle, byGist, byName] : [byBoth, byName]) {
    const candidates = groupBy([...unmatched].reverse(), likeness);
    for (const [index, item] of (unmatched.size > 0 ? items : []).entries()) {
      const [wording, alike] = [worded[index], candidates.get(likeness(item))];
      if (!wording || !alike?.length || matches.has(item)) continue;
      const at = alike.findLastIndex((task) => !reusesIds || mayStandFor(task, wording));
      const [task] = at < 0 ? [] : alike.splice(at, 1);
      if (task && unmatched.delete(task)) matches.set(item, task.id);
      else if (likeness === byName)
        remarks.add("It asks for other work than was done under its id, so it is a new task", item.name.id ?? "");
    }
  }
  return { edition, matches, unmatched };
}

/** Its text may have been edited here. */
function asImported({ db }: Workspace, task: Known): Known {
  const { title = task.title, description } = readBaseline<Baseline>(db, task.id)?.content ?? {};
  return { ...task, title, description };
}

function withSections<T extends { title: string; parent: string | null; name: Item["name"] }>(
  all: T[],
  keyOf: (each: T) => string,
): (T & Pick<Worded, "section">)[] {
  const byKey = new Map(all.map((each) => [keyOf(each), each]));
  return all.map((each) => {
    const parent = byKey.get(each.parent ?? "");
    const isPlan = parent?.name.group !== undefined && !byKey.has(parent.parent ?? "");
    return { ...each, section: isPlan ? undefined : parent?.title };
  });
}

function idMaker({ db }: Workspace): (name: string) => string {
  const given = new Set<string>();
  return (name) => {
    for (let salt = 0; ; salt++) {
      const id = taskIdFromDigest(createHash("sha256").update(`${name}\0${salt}`).digest());
      if (given.has(id) || fileRecord(db, id)) continue;
      given.add(id);
      return id;
    }
  };
}

/** A source that was moved, archived or copied in from outside still holds most of the tasks that it gave before. */
function formerPath(
  { repository }: Workspace,
  items: Item[],
  format: Format,
  path: string,
  known: Map<string, Known[]>,
): string | undefined {
  const present = new Set(known.size > 0 ? items.map(byBoth) : []);
  const inside = (path: string) => !path.startsWith("../");
  for (const [former, tasks] of known) {
    const bothExist = inside(path) && inside(former) && existsSync(join(repository.checkout, former));
    const own = tasks.filter((task) => task.format === format || (isChecklist(task.format) && isChecklist(format)));
    if (!bothExist && own.filter((task) => present.has(byBoth(task))).length * 2 > own.length) return former;
  }
  return undefined;
}
