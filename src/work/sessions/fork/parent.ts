import { existsSync } from "node:fs";
import { CoppiceError } from "../../../model/errors.ts";
import { transcriptPath } from "../../../platform/project/attempt-files.ts";
import type { Workspace } from "../../../platform/project/workspace.ts";
import { readAttempt } from "../../../platform/store/attempts.ts";
import { readConversation } from "../../../platform/store/sessions.ts";
import { findSession } from "../list.ts";
import { claudeHistory, transcriptCaughtUp } from "./claude.ts";
import type { Message } from "./history.ts";
import { recordedHistory } from "./recorded.ts";

/** The conversation of the attempt or session with this id. */
export function conversationNamed(workspace: Workspace, reference: string): string {
  return (readAttempt(workspace.db, reference.trim()) ?? findSession(workspace, reference)).id;
}

/** A conversation's messages, newest first. Refuses when there is no transcript of it. */
export async function historyOf(
  workspace: Workspace,
  conversation: string,
  prompt: string,
): Promise<Iterable<Message>> {
  const recorded = transcriptPath(workspace, conversation);
  if (existsSync(recorded)) return recordedHistory(recorded);
  const { host, transcript } = readConversation(workspace.db, conversation) ?? {};
  if (host === "claude" && transcript !== undefined && existsSync(transcript)) {
    await transcriptCaughtUp(transcript, prompt);
    return claudeHistory(transcript);
  }

  const cause =
    host === "claude"
      ? `Claude Code's transcript, ${transcript}, is missing.`
      : 'Coppice has those of its own sessions and attempts, and after "coppice setup" those of Claude Code and of OpenCode\'s background_task.';
  throw new CoppiceError(
    "unavailable",
    `There is no transcript of this conversation to fork, so nothing was started. ${cause} Leave out fork, and put what the session needs in its prompt.`,
  );
}
