import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { type Caller, localPath } from "../../model/caller.ts";
import { hasCode } from "../../model/errors.ts";
import { recordsNewestFirst } from "../../platform/agents/newest-first.ts";
import type { TranscriptEntry } from "../../platform/agents/transcript.ts";
import { transcriptPath } from "../../platform/project/attempt-files.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { readAttempt } from "../../platform/store/attempts.ts";
import { indexedContent } from "../../platform/store/file-index.ts";
import { readConversation } from "../../platform/store/sessions.ts";
import { selectIds } from "../../platform/store/task-lists.ts";
import { type Focus, focusOn } from "../../tracking/anchors/tasks/current-file.ts";
import { pathFrom } from "../../tracking/anchors/working-tree.ts";

/** How far back in a transcript the last file is looked for. */
const MOST_ENTRIES = 20_000;

/** The task that the caller was given, or else the one that it claimed and still holds. */
export function ownTask({ db, actor }: Workspace, caller: Caller): string | undefined {
  if (caller.task !== undefined) return caller.task;
  const claimed = readConversation(db, caller.conversation)?.task;
  return claimed && selectIds(db, { ids: [claimed], statuses: ["in_progress"], assignee: actor() })[0];
}

export async function focusOf(workspace: Workspace, caller: Caller): Promise<Focus | undefined> {
  // What a planner last read says little about the task that it writes next.
  if (caller.role === "plan") return undefined;
  const { db } = workspace;
  const section = caller.attempt === undefined ? [] : (readAttempt(db, caller.attempt)?.tasks ?? []);
  const tasks = [ownTask(workspace, caller) ?? [], section].flat();
  const anchors = tasks.map((id) => indexedContent(db, id)?.anchors ?? []).find((some) => some.length > 0);
  const anchored = anchors && (await focusOn(workspace, anchors));
  const file = anchored?.file ?? lastFileOf(workspace, caller);
  return file === undefined ? undefined : { ...anchored, file };
}

/** The path from the repository's root, if this names one of its files. */
export function fileInRepository({ repository, cwd }: Workspace, path: string): string | undefined {
  try {
    const file = pathFrom(repository.checkout, cwd, path);
    return statSync(join(repository.checkout, file)).isFile() ? file : undefined;
  } catch (error) {
    if (hasCode(error, "invalid_input", "ENOENT", "ENOTDIR", "ENAMETOOLONG", "ERR_INVALID_ARG_VALUE")) return undefined;
    throw error;
  }
}

/** A mistyped path has no tasks either, and must not pass for a file that has none. */
export function isNowhere({ repository, cwd }: Workspace, path: string): boolean {
  return !existsSync(join(repository.checkout, pathFrom(repository.checkout, cwd, path)));
}

/** From Coppice's own transcript if it started the agent, and otherwise from what the agent's hooks said. */
function lastFileOf(workspace: Workspace, caller: Caller): string | undefined {
  const transcript = transcriptPath(workspace, caller.conversation);
  let looked = 0;
  for (const entry of existsSync(transcript) ? recordsNewestFirst<TranscriptEntry>(transcript) : []) {
    if (++looked > MOST_ENTRIES) break;
    for (const path of (entry.type === "tool" && entry.paths) || []) {
      const file = fileInRepository(workspace, localPath(caller, path));
      if (file !== undefined) return file;
    }
  }
  const reported = readConversation(workspace.db, caller.conversation)?.file;
  return reported && fileInRepository(workspace, reported);
}
