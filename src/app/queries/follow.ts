import { setTimeout as sleep } from "node:timers/promises";
import type { Attempt } from "../../model/attempt.ts";
import { CoppiceError } from "../../model/errors.ts";
import { readTranscript, type TranscriptEntry } from "../../platform/agents/transcript.ts";
import { readCheckOutput, transcriptPath } from "../../platform/project/attempt-files.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { attemptsAt } from "../../platform/store/attempts.ts";
import { isLive } from "./attempts.ts";
import { loggedTask } from "./history.ts";

const POLL_MS = 200;

export type Followed =
  | { type: "begin"; attempt: Attempt }
  | { type: "entry"; attempt: Attempt; entry: TranscriptEntry }
  | { type: "end"; attempt: Attempt; check: string | null };

/** The task's latest attempt from its start, and the reviews that come of it, until no live run has any of them. */
export async function* followTask(workspace: Workspace, reference: string): AsyncGenerator<Followed> {
  const { db } = workspace;
  const task = loggedTask(workspace, reference);
  const first = attemptsAt(db, task).findLastIndex(({ role }) => role === "work");
  if (first < 0) throw new CoppiceError("not_found", `No agent has worked on ${task}, so there is nothing to follow.`);
  const offsets = new Map<string, number>();
  const ended = new Set<string>();

  for (;;) {
    const attempts = attemptsAt(db, task).slice(first);
    for (const attempt of attempts.filter(({ id }) => !ended.has(id))) {
      const isOver = !isLive(workspace, attempt);
      if (!offsets.has(attempt.id)) yield { type: "begin", attempt };
      const { entries, offset } = readTranscript(transcriptPath(workspace, attempt.id), offsets.get(attempt.id));
      offsets.set(attempt.id, offset);
      for (const entry of entries) yield { type: "entry", attempt, entry };
      if (!isOver) continue;
      ended.add(attempt.id);
      yield { type: "end", attempt, check: readCheckOutput(workspace, attempt.id) };
    }
    if (ended.size === attempts.length) return;
    await sleep(POLL_MS);
  }
}
