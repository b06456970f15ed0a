import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { groupBy } from "../../model/group-by.ts";
import { taskIdFromDigest } from "../../model/ids.ts";
import type { Source } from "../../model/task.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { fileRecord } from "../../platform/store/file-index.ts";
import { type ImportedTask, importedTasks } from "../../platform/store/imports.ts";
import type { Item } from "./item.ts";
import type { Remarks } from "./remarks.ts";

export interface Provenance {
  format: string;
  /** The source's path from the checkout. */
  origin: string;
  /** Whether an id is only a position, which changes when an item is put in above it. */
  renumbers?: boolean;
}

export interface Identified {
  id: string;
  source: Source | null;
  item: Item;
}

type ItemName = Pick<Item, "name" | "scope" | "title">;
type Known = ImportedTask & ItemName;

const byName = ({ name, scope = "" }: ItemName) => `${scope}\0${name.id?.toLowerCase() ?? `\0${name.group}`}`;
const byTitle = ({ name, title }: ItemName) => `${name.id === undefined}\0${title}`;
const byBoth = (named: ItemName) => `${byName(named)}\0${named.title}`;

/** Gives each item the task that an earlier import made of it, or else an id that every clone would give it. */
export function identify(workspace: Workspace, items: Item[], from: Provenance, remarks: Remarks): Identified[] {
  if (items.every((item) => item.native)) {
    return items.map((item) => ({ id: item.key, source: item.native?.source ?? null, item }));
  }
  const { db } = workspace;
  const known = groupBy(importedTasks(db).map(withScope), (task) => task.origin);
  const origin = known.has(from.origin) ? from.origin : (formerOrigin(workspace, items, from, known) ?? from.origin);
  if (origin !== from.origin) remarks.add("Recognised as what was imported earlier from", origin);

  const ids = new Map<Item, string>();
  const unmatched = new Set(known.get(origin));
  for (const likeness of from.renumbers ? [byBoth, byTitle, byName] : [byBoth, byName]) {
    const candidates = groupBy([...unmatched].reverse(), likeness);
    for (const item of unmatched.size > 0 ? items : []) {
      const task = ids.has(item) ? undefined : candidates.get(likeness(item))?.pop();
      if (task && unmatched.delete(task)) ids.set(item, task.id);
    }
  }
  for (const task of unmatched) remarks.add("No longer in the source, and left as it is", `${task.id} (${task.title})`);

  const given = new Set<string>();
  const freshId = (item: Item): string => {
    for (let salt = 0; ; salt++) {
      const id = taskIdFromDigest(
        createHash("sha256")
          .update(`${origin}\0${byName(item)}\0${salt}`)
          .digest(),
      );
      if (given.has(id) || fileRecord(db, id)) continue;
      given.add(id);
      return id;
    }
  };
  return items.map((item) => ({
    id: ids.get(item) ?? freshId(item),
    source: { format: from.format, ...item.name, origin: scoped(origin, item.scope) },
    item,
  }));
}

/** A source that was moved, archived or copied in from outside still holds most of the tasks that it gave before. */
function formerOrigin(
  { repository }: Workspace,
  items: Item[],
  { format, origin }: Provenance,
  known: Map<string, Known[]>,
): string | undefined {
  const present = new Set(known.size > 0 ? items.map(byBoth) : []);
  const inside = (path: string) => !path.startsWith("../");
  for (const [former, tasks] of known) {
    const bothExist = inside(origin) && inside(former) && existsSync(join(repository.checkout, former));
    const own = tasks.filter((task) => task.format === format);
    if (!bothExist && own.filter((task) => present.has(byBoth(task))).length * 2 > own.length) return former;
  }
  return undefined;
}

/** A stored origin is the path, then any scope after two colons. */
function scoped(origin: string, scope: string | undefined): string {
  return scope === undefined ? origin : `${origin}::${scope}`;
}

function withScope(task: ImportedTask): Known {
  const [origin = "", scope] = task.origin.split(/::(.*)/s);
  return { ...task, origin, scope };
}
