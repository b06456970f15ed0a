import { existsSync, readdirSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { isFinished } from "../../model/task.ts";
import { suggestion } from "../../model/text.ts";
import { splitNul, tryGitSync } from "../../platform/git/git.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { isLeftOver, replaceFile } from "../../platform/store/disk.ts";
import { lastText, missingFiles, troubledFiles } from "../../platform/store/file-index.ts";
import { stateOf } from "../tasks/status-change.ts";
import type { Diagnosis } from "./finding.ts";

export function brokenFiles({ db }: Workspace): Diagnosis[] {
  return troubledFiles(db).flatMap(({ id, problem }) => (problem ? { kind: "broken_file", id, message: problem } : []));
}

/** A file that a commit deleted, or that is on another branch, is git's to bring back. */
export function deletedFiles({ db, root, folder }: Workspace): Diagnosis[] {
  const missing = missingFiles(db);
  if (missing.length === 0) return [];
  const namesFrom = (...args: string[]) =>
    new Set(splitNul(tryGitSync(root, [...args, "--", folder.path]).stdout).map((path) => basename(path)));
  const inHead = namesFrom("ls-tree", "-r", "-z", "--name-only", "HEAD");
  const everCommitted = namesFrom("log", "--all", "-z", "--format=", "--name-only", "--no-renames");

  return missing.flatMap(({ id, path }): Diagnosis | [] => {
    const text = lastText(db, id);
    const isElsewhere = everCommitted.has(basename(path)) && !inHead.has(basename(path));
    if (text && !isElsewhere) {
      const repair = {
        description: "restore it as it last was",
        apply: () => replaceFile(join(root, folder.pathOf(id)), text),
      };
      return {
        kind: "missing_file",
        id,
        message: `${path} was deleted. If that was meant, run ${suggestion("rm", id)}.`,
        repair,
      };
    }
    if (isFinished(stateOf(db, id).status)) return [];
    const message = `${path} is not on this branch. Bring it back with git, or drop the task with ${suggestion("rm", id)}.`;
    return { kind: "missing_file", id, message };
  });
}

/** Call it under the write lock: no write is then under way, so every temporary file is left from a killed one. */
export function orphanFiles({ root, folder }: Workspace): Diagnosis[] {
  const absolute = join(root, folder.path);
  const paths = existsSync(absolute) ? readdirSync(absolute, { recursive: true, encoding: "utf8" }) : [];
  const leftOvers = paths
    .filter((path) => isLeftOver(basename(path)))
    .map(
      (path): Diagnosis => ({
        kind: "orphan_file",
        message: `${folder.path}/${path} is left from a write that was cut short.`,
        repair: { description: "delete it", apply: () => rmSync(join(absolute, path)) },
      }),
    );
  const duplicates = folder.duplicates.map(
    (path): Diagnosis => ({
      kind: "orphan_file",
      message: `${path} is skipped: another file has the same name. Rename or delete one of them.`,
    }),
  );
  return [...leftOvers, ...duplicates];
}
