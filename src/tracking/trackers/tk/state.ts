import { guessStatus } from "../../../model/status-words.ts";
import { isoTime, STATUSES, type Status } from "../../../model/task.ts";
import { printable } from "../../../model/text.ts";
import { withField, withNote } from "./edit.ts";
import { fieldOf, type Ticket, type TicketNote } from "./ticket.ts";

/** tk has three statuses. The others are the nearest of these, told apart by a field of Coppice's. */
const IN_TK: Record<Status, string> = {
  open: "open",
  blocked: "open",
  failed: "open",
  in_progress: "in_progress",
  review: "in_progress",
  done: "closed",
  cancelled: "closed",
};

const STATUS_FIELD = "coppice-status";
const DATA_FIELD = "coppice-data";
const OUR_NOTE = /^Coppice: (\w+)\n\n(>[\s\S]*)/;

export function standingOf(ticket: Ticket): { status: Status; heldByOther: boolean } {
  const word = fieldOf(ticket, "status") || "open";
  // Our field no longer counts once tk has given the ticket another status.
  const ours = STATUSES.find((status) => status === fieldOf(ticket, STATUS_FIELD) && IN_TK[status] === word);
  const status = ours ?? (word.toLowerCase() === "open" ? "open" : (guessStatus(word) ?? "blocked"));
  return { status, heldByOther: status === "in_progress" && ours === undefined };
}

export function withStatus(text: string, status: Status, message: string | undefined): string {
  const ours = status === "open" || status === "done" ? undefined : status;
  const edited = withField(withField(text, "status", IN_TK[status]), STATUS_FIELD, ours);
  return message?.trim() ? withQuotedNote(edited, message, `Coppice: ${status}\n\n`) : edited;
}

/** It is quoted, since tk takes a line of `---` anywhere as the start of more front matter. */
export function withQuotedNote(text: string, note: string, heading = ""): string {
  const quoted = printable(note).trim().replace(/^/gm, "> ").replace(/^> $/gm, ">");
  return withNote(text, isoTime(Date.now() - (Date.now() % 1000)), heading + quoted);
}

export function resolutionOf(ticket: Ticket): string | null {
  const [, status, quoted = ""] = OUR_NOTE.exec(ticket.notes.findLast(isOurs)?.text ?? "") ?? [];
  return status === standingOf(ticket).status ? quoted.replace(/^> ?/gm, "") : null;
}

export function isOurs({ text }: TicketNote): boolean {
  return OUR_NOTE.test(text);
}

export function dataOf(ticket: Ticket): Record<string, string> {
  return Object.fromEntries(new URLSearchParams(fieldOf(ticket, DATA_FIELD)));
}

/** Written like a URL's query, which has none of the quotes, brackets and colons that tk's line reader trips on. */
export function withData(text: string, data: Record<string, string>): string {
  return withField(text, DATA_FIELD, `${new URLSearchParams(data)}` || undefined);
}
