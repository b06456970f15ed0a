import { readFileSync } from "node:fs";
import { join } from "node:path";
import { REMOVED } from "../../../model/redaction.ts";
import { decodeText, oneLine } from "../../../model/text.ts";
import { statIn } from "../../../platform/worktrees/file-stats.ts";
import type { Worktree } from "../../../platform/worktrees/worktree.ts";
import type { JobDocument } from "../executor.ts";
import { DOCUMENTS_FOLDER } from "../handout.ts";

/** Puts a job's documents in its worktree, and gives the part of the prompt that lists those of the plan. */
export function supplyDocuments(worktree: Worktree, documents: JobDocument[] = []): string | undefined {
  const lines = documents.flatMap((document) => {
    const line = supply(worktree, document);
    return document.isOfPlan ? [oneLine(`- ${line}`)] : [];
  });
  const advice = "Read what bears on your task before you begin. Do only your own part, and tick nothing off in them.";
  return lines.length > 0 ? `## The plan and its documents\n\n${advice}\n\n${lines.join("\n")}` : undefined;
}

/** A document goes at its own path, where the plan's references lead, unless the commit has something else there. */
function supply(worktree: Worktree, { path, text }: JobDocument): string {
  const isThere = statIn(worktree.path, path)?.isFile();
  if (text === undefined)
    return isThere ? `\`${path}\`` : `${path} is not committed, and could not be given to you. Ask if you need it.`;
  if (isThere && saysTheSame(decodeText(readFileSync(join(worktree.path, path)), path, { lossy: true }), text))
    return `\`${path}\``;
  if (worktree.supply(path, text)) return `\`${path}\` (not committed, so changes to it will not land)`;
  const copy = `${DOCUMENTS_FOLDER}/${path}`;
  return worktree.supply(copy, text)
    ? `\`${copy}\` (the user's current version of ${path})`
    : `${path} could not be given to you as the user has it. Ask if you need it.`;
}

/** But for line ends, and for the secrets that have been taken out of what was sent. */
function saysTheSame(committed: string, sent: string): boolean {
  const [here = [], there = []] = [committed, sent].map((text) => text.split(/\r?\n/));
  return here.length === there.length && there.every((line, index) => line === here[index] || line.includes(REMOVED));
}
