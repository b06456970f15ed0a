import { existsSync } from "node:fs";
import { join } from "node:path";
import { type Anchor, type CodeLocation, locationName } from "../../../model/anchor.ts";
import { CoppiceError } from "../../../model/errors.ts";
import { isFinished, type Task } from "../../../model/task.ts";
import { COPPICE_FOLDER } from "../../../platform/project/paths.ts";
import type { Workspace } from "../../../platform/project/workspace.ts";
import { selectTasks } from "../../../platform/store/task-lists.ts";
import { addTask } from "../../tasks/add.ts";
import { noticeAll } from "../../tasks/freshness.ts";
import { anchorOn, headOf } from "../create.ts";
import { locationOf } from "../location.ts";
import { bagOf, memoised, partsOf, similarity } from "../similarity.ts";
import { textOf } from "../source.ts";
import { storedName } from "../stored-name.ts";
import { findTodos, type Todo } from "../todos.ts";
import { pathFrom, WorkingTree } from "../working-tree.ts";
import { placesOf } from "./queries.ts";
import { type LocatedAnchor, locateTasks } from "./whereabouts.ts";

export interface ScanResult {
  /** Comments that had no task. `task` is null in a dry run. */
  added: (CodeLocation & { title: string; task: Task | null })[];
  /** Unfinished tasks whose comment is no longer there. */
  gone: Task[];
}

const FORMAT = "scan";
const TITLE_CHARACTERS = 120;
/** A comment edited in place is the same one while it keeps this much of its wording. */
const REWORDED = 0.4;

/** Makes an anchored task of each TODO or FIXME comment that has none, in the whole tree or under `paths`. */
export async function scanComments(
  workspace: Workspace,
  { paths = [], dryRun = false, draft = false }: { paths?: string[]; dryRun?: boolean; draft?: boolean } = {},
): Promise<ScanResult> {
  const tree = new WorkingTree(workspace.repository.checkout);
  const scope = paths.map((path) => pathFrom(tree.root, workspace.cwd, path));
  const absent = paths.find((_, index) => !existsSync(join(tree.root, scope[index] ?? "")));
  if (absent !== undefined)
    throw new CoppiceError("not_found", `There is no file or folder at ${absent}. Check the path.`);
  const inScope = ({ place }: Todo) =>
    scope.length === 0 || scope.some((path) => path === "" || `${place.source.path}/`.startsWith(`${path}/`));

  noticeAll(workspace, "all");
  const known = scannedTasks(workspace);
  const todos = await findTodos(
    tree,
    [COPPICE_FOLDER, workspace.folder.path].map((path) => `:(exclude,literal)${path}`),
  );
  // Every finished TODO is gone for good, and a search for each would slow every later scan.
  const ids = known.filter((task) => todos.some((todo) => isWordedLike(task, todo))).map(({ id }) => id);
  const { unclaimed, lost } = pairOff(todos, known, await locateTasks(workspace, ids));

  const wanted = unclaimed.filter(inScope).filter(({ place }) => {
    const legible = !textOf(place).includes("\uFFFD");
    if (!legible) workspace.warn(`The comment at ${locationName(locationOf(place))} is skipped: it is not UTF-8 text`);
    return legible;
  });
  const head = await headOf(tree.root);
  const anchors: Anchor[] = [];
  for (const { place } of dryRun ? [] : wanted)
    anchors.push(await anchorOn(tree, { kind: "lines", place }, head, { inBulk: true }));
  const added = workspace.db.transaction(() => {
    if (scannedTasks(workspace).length !== known.length) {
      throw new CoppiceError("busy", "Another scan has just added tasks. Run it again.");
    }
    return wanted.map((todo, index) => ({
      ...locationOf(todo.place),
      title: titleOf(todo),
      task: dryRun ? null : addTodo(workspace, todo, anchors.slice(index, index + 1), draft),
    }));
  });
  return { added, gone: lost.filter(({ status }) => !isFinished(status)) };
}

function scannedTasks({ db }: Workspace): Task[] {
  return selectTasks(db, { unreadable: true }).filter(({ source }) => source?.format === FORMAT);
}

/** Gives each task its comment: the one its anchor leads to or, failing that, one with the same words nearby. */
function pairOff(todos: Todo[], tasks: Task[], located: Map<string, LocatedAnchor[]>) {
  const unclaimed = new Set(todos);
  const claim = (isIts: (todo: Todo) => boolean) => {
    for (const todo of unclaimed) if (isIts(todo)) return unclaimed.delete(todo);
    return false;
  };
  const unplaced = tasks.filter((task) => {
    const places = located.get(task.id)?.flatMap(placesOf) ?? [];
    return !claim((todo) => places.some((place) => covers(place, todo)) && isWordedLike(task, todo));
  });
  const lost = unplaced.filter(
    (task) => !claim((todo) => keyOf(todo) === task.source?.id && mayBeAt(todo, located.get(task.id))),
  );
  return { unclaimed: [...unclaimed], lost };
}

/** The same words in other code are another comment, unless there is no anchor or no history to say so. */
function mayBeAt({ place }: Todo, located: LocatedAnchor[] = []): boolean {
  const isThere = (each: LocatedAnchor) =>
    (each.state === "ambiguous" && each.historyMissing) ||
    (each.anchor.path === place.source.path &&
      (!each.anchor.symbol || each.anchor.symbol === storedName(place.symbol ?? "")));
  return located.length === 0 || located.some(isThere);
}

const wordingOf = memoised((of: Task | Todo) => bagOf(partsOf("marker" in of ? keyOf(of) : (of.source?.id ?? ""))));

function isWordedLike(task: Task, todo: Todo): boolean {
  return similarity(wordingOf(task), wordingOf(todo)) >= REWORDED;
}

function covers({ path, startLine, endLine }: CodeLocation, { place }: Todo): boolean {
  if (path !== place.source.path) return false;
  const line = place.source.lineAt(place.start);
  return startLine <= line && line <= endLine;
}

function keyOf({ marker, text }: Todo): string {
  return [...(text || marker)].slice(0, TITLE_CHARACTERS).join("").trim();
}

function titleOf(todo: Todo): string {
  const { marker, text, place } = todo;
  if (text === "") return `${marker} in ${place.symbol ?? place.source.path}`.slice(0, TITLE_CHARACTERS);
  return keyOf(todo) === text ? text : `${keyOf(todo)}…`;
}

function addTodo(workspace: Workspace, todo: Todo, anchors: Anchor[], isDraft: boolean): Task {
  const title = titleOf(todo);
  return addTask(workspace, {
    title,
    description: title.endsWith("…") ? todo.text.slice(0, 10_000) : "",
    kind: isDraft ? "draft" : todo.marker === "FIXME" ? "bug" : "task",
    labels: [todo.marker.toLowerCase()],
    anchors,
    source: { format: FORMAT, id: keyOf(todo), origin: todo.place.source.path },
  });
}
