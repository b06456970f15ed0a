import { CoppiceError } from "../../model/errors.ts";
import { ancestorsOf, type Links } from "../../model/graph/links.ts";
import { plural } from "../../model/text.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { type FileRecord, fileRecord, troubledFiles } from "../../platform/store/file-index.ts";
import { matchingIds } from "../../platform/store/lookup.ts";
import { childrenOf, dependenciesOf, parentOf, tasksById } from "../../platform/store/queries.ts";
import { expireLeases } from "./status-change.ts";

const MOST_NAMED = 10;

/** Call before reading many tasks. Sees every change to the files in `scope`, and warns of those in trouble. */
export function noticeAll(workspace: Workspace, scope: "unfinished" | "all" = "unfinished"): void {
  workspace.folder.noticeEdits(scope);
  expireLeases(workspace);
  for (const problem of fileProblems(workspace)) workspace.warn(problem);
}

/** The same for less: it sees files that came, went or were replaced, but edits in place only to these tasks. */
export function noticeSome(workspace: Workspace, ids: string[]): void {
  workspace.folder.noticeChanges();
  workspace.folder.noticeEditsTo(ids);
  expireLeases(workspace);
  for (const problem of fileProblems(workspace)) workspace.warn(problem);
}

/** What is wrong with the task files, as they were last seen. */
export function fileProblems({ db, folder }: Workspace): string[] {
  const troubled = troubledFiles(db);
  const problems = [
    ...missingWarning(troubled.filter(({ health }) => health === "missing")),
    ...troubled.flatMap(({ problem }) => problem ?? []),
    ...folder.duplicates.map((path) => `${path} is skipped: another file has the same name`),
  ];
  if (problems.length <= MOST_NAMED) return problems;
  const rest = `${plural(problems.length - MOST_NAMED, "more task file")} too. "coppice doctor" lists them all.`;
  return [...problems.slice(0, MOST_NAMED), rest];
}

/** One line however many there are, since a change of branch can take away a whole plan. */
function missingWarning([first, ...others]: FileRecord[]): string[] {
  if (!first) return [];
  const what =
    others.length === 0
      ? `${first.path} is missing, so its task is skipped`
      : `${others.length + 1} task files are missing, so their tasks are skipped`;
  return [`${what}. "coppice doctor" says what to do.`];
}

/** Call before acting on one task. Gives the id that `reference` means, with the files around it up to date. */
export function findTask(workspace: Workspace, reference: string): string {
  const id = resolveId(workspace, reference);
  // An edit may give the task another parent or blocker, whose own file then needs a look.
  for (let looks = 0; looks < 5 && workspace.folder.noticeEditsTo(surroundings(workspace, id)); looks++);
  expireLeases(workspace);

  const file = fileRecord(workspace.db, id);
  if (file?.health === "broken") throw new CoppiceError("invalid_input", `Fix this task's file first. ${file.problem}`);
  if (file?.health === "missing") {
    throw new CoppiceError(
      "not_found",
      `${file.path} is missing. It may be on another branch; if not, "coppice doctor" can restore it.`,
    );
  }
  if (file?.problem) workspace.warn(file.problem);
  return id;
}

/** The id that `reference` means, whatever state its file is in. */
export function resolveId({ db, folder }: Workspace, reference: string): string {
  folder.noticeChanges();
  if (matchingIds(db, reference).length === 0) folder.noticeEdits("unfinished");
  const matches = matchingIds(db, reference);
  const [id, another] = matches;
  if (id === undefined)
    throw new CoppiceError("not_found", `No task matches "${reference}". See "coppice list --all".`);
  if (another === undefined) return id;
  const candidates = tasksById(db, matches).map((task) => `${task.id} (${task.title})`);
  throw new CoppiceError(
    "ambiguous",
    `"${reference}" matches several tasks, among them ${candidates.join(", ")}. Give the whole id.`,
  );
}

/** The backlog's shape, read from the index a task at a time. */
export function storedLinks({ db }: Workspace): Links {
  return {
    parentOf: (id) => parentOf(db, id),
    childrenOf: (id) => childrenOf(db, id),
    dependenciesOf: (id) => dependenciesOf(db, id),
  };
}

/** The task, its ancestors, and what they depend on. */
export function surroundings(workspace: Workspace, id: string): string[] {
  const links = storedLinks(workspace);
  const lineage = [id, ...ancestorsOf(links, id)];
  return [...lineage, ...lineage.flatMap((member) => links.dependenciesOf(member))];
}
