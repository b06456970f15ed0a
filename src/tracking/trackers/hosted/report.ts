import { parse, stringify } from "yaml";
import * as z from "zod/mini";
import { CoppiceError } from "../../../model/errors.ts";
import { STATUSES } from "../../../model/task.ts";
import { keepHead } from "../../../model/text.ts";

const REPORT = z.object({
  status: z.optional(z.enum(STATUSES)),
  awaits: z.optional(z.literal("verdict")),
  message: z.optional(z.string()),
  data: z.optional(z.record(z.string(), z.string())),
});

/** What Coppice's one comment on an issue says. `awaits` explains `status` to runs, and `message` to people. */
export type IssueReport = z.infer<typeof REPORT>;

/** GitHub takes 65,536 characters. Escapes can make a message six times as long. */
const MOST = { comment: 65_000, message: 8000 };

const LAYOUT = /^\*\*Coppice\*\*[^\n]*\n+```\w*\n([\s\S]*)\n```\s*$/;

/**
 * A code block is the one thing that both services give back unchanged, and in which an agent's words cannot mention,
 * link or embed anything. With an indent of four, no line of a message can end it.
 */
export function formatReport({ status, awaits, message, data }: IssueReport): string {
  const said = keepHead(message?.trim() ?? "", MOST.message) || undefined;
  // A block of lines is easier to read, but can lose white space at its ends, which data must keep.
  const blockQuote = Object.entries(data ?? {})
    .flat()
    .every((text) => !text.includes("\n"));
  const yaml = stringify({ status, awaits, message: said, data }, { indent: 4, lineWidth: 0, blockQuote });
  const text = `**Coppice** keeps this comment up to date.\n\n\`\`\`yaml\n---\n${yaml}...\n\`\`\``;
  if (text.length <= MOST.comment) return text;
  throw new CoppiceError("limit_exceeded", `A task's data is over the limit of ${MOST.comment} characters.`);
}

/** Undefined for any other comment. One that has been edited out of shape is still ours to rewrite. */
export function parseReport(text: string): IssueReport | undefined {
  const yaml = LAYOUT.exec(text.replaceAll("\r\n", "\n"))?.[1];
  try {
    return yaml === undefined ? undefined : REPORT.parse(parse(yaml, { logLevel: "error" }));
  } catch {
    return {};
  }
}
