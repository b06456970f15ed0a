import { join } from "node:path";
import type { ConversationRecord } from "../../model/caller.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { noteConversation, readConversation } from "../../platform/store/sessions.ts";
import { activeTasks } from "../../tracking/anchors/tasks/current-file.ts";
import type { Context } from "../operations/operation.ts";
import { fileInRepository } from "./focus.ts";
import { PRIMER } from "./priming.ts";

/** Something that an agent has done, as its host reports it. */
export interface Activity extends Pick<ConversationRecord, "host" | "transcript" | "process"> {
  conversation: string;
  /** It has begun, or has lost what it was told earlier. */
  starting?: boolean;
  /** The arguments of a tool that it has used. */
  toolInput?: unknown;
}

const PATH_KEYS = ["file_path", "filePath", "notebook_path", "path"];
const COMMAND_KEYS = ["command", "patchText"];
const MOST_WORDS = 50;

/** Records where the agent is, and gives what it should now be told. A block of tasks is not shown twice running. */
export async function notice({ workspace, caller }: Context, activity: Activity): Promise<string> {
  const { conversation, starting, toolInput, ...origin } = activity;
  const { db } = workspace;
  const file = fileNamedIn(workspace, toolInput);
  const block = file && (await activeTasks(workspace, join(workspace.repository.checkout, file)));
  const isNew = db.transaction(() => {
    const before = readConversation(db, conversation)?.shown;
    noteConversation(db, conversation, { ...origin, file, shown: starting ? null : block || undefined });
    return block !== before;
  });
  // An agent that was given a task has its instructions in its prompt.
  if (starting) return caller.task === undefined ? PRIMER : "";
  return (isNew && block) || "";
}

/** Some agents read and patch files only through a shell, so the words of a command are tried too. */
function fileNamedIn(workspace: Workspace, input: unknown): string | undefined {
  const texts = (keys: string[]) => keys.map((key) => Object(input)[key]).filter((value) => typeof value === "string");
  const words = texts(COMMAND_KEYS).flatMap((command) =>
    command
      .split(/"([^"\n]*)"|'([^'\n]*)'|[\s;|&<>()]+/, 3 * MOST_WORDS)
      .filter(Boolean)
      .slice(0, MOST_WORDS),
  );
  for (const path of [...texts(PATH_KEYS), ...words]) {
    const file = fileInRepository(workspace, path);
    if (file !== undefined) return file;
  }
  return undefined;
}
