import { CoppiceError, messageOf } from "../../model/errors.ts";
import { keepHead } from "../../model/text.ts";

export interface ToolAnswer {
  text: string;
  isError: boolean;
}

const PAGE_LINES = 20;
const PAGE_CHARACTERS = 8000;
const ERROR_CHARACTERS = 2000;

/** A failure is an answer too: the model can read it and try something else. */
export async function answerWith(work: () => Promise<string>): Promise<ToolAnswer> {
  try {
    return { text: await work(), isError: false };
  } catch (error) {
    return { text: keepHead(messageOf(error), ERROR_CHARACTERS), isError: true };
  }
}

/** One page of a list, with a last line that leads to the next. Only that page is rendered. */
export function pageOfList<T>(items: T[], page: number | undefined, render: (items: T[]) => string[]): string {
  const { from, to, footer } = paging(items.length, PAGE_LINES, page);
  return render(items.slice(from, to)).join("\n") + footer;
}

export function pageOfText(text: string, page?: number, tool?: string): string {
  const { from, to, footer } = paging(text.length, PAGE_CHARACTERS, page, tool);
  // Half of a surrogate pair is not text, and some providers refuse it.
  const whole = (at: number) => ((text.codePointAt(at - 1) ?? 0) > 0xffff ? at - 1 : at);
  return text.slice(whole(from), whole(to)) + footer;
}

function paging(total: number, size: number, page = 1, tool = "again"): { from: number; to: number; footer: string } {
  const pages = Math.max(1, Math.ceil(total / size));
  if (!Number.isInteger(page) || page < 1 || page > pages) {
    throw new CoppiceError("usage", `There is no page ${page}. Give a page from 1 to ${pages}.`);
  }
  const footer = page < pages ? `\n[Page ${page} of ${pages}. For more, call ${tool} with page: ${page + 1}.]` : "";
  return { from: (page - 1) * size, to: page * size, footer };
}
