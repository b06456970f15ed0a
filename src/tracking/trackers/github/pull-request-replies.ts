import { createHash } from "node:crypto";

/** What one of Coppice's own comments on a pull request says that it answers. */
export interface RoundReply {
  round: string;
  keys: string[];
  thread?: string | undefined;
}

/** Only the last line counts, so that nothing quoted above it can. */
const REPLY = /^\*\*Coppice\*\* [\s\S]*\n<!-- coppice round (\S+)((?: \w+)*) -->\s*$/;

/** `text` completes "Coppice …". */
export function formatReply(text: string, round: string, keys: string[]): string {
  return `**Coppice** ${text}\n\n<!-- coppice round ${[round, ...keys].join(" ")} -->`;
}

export function parseReply(body: string): RoundReply | undefined {
  const [, round, keys = ""] = REPLY.exec(body) ?? [];
  return round === undefined ? undefined : { round, keys: keys.split(" ").filter(Boolean) };
}

/** Short enough to list in a reply, and it tells nothing of the text. */
export function feedbackKey(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 12);
}
