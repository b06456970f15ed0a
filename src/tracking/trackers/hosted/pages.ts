import { CoppiceError } from "../../../model/errors.ts";

export interface Page<T> {
  nodes: T[];
  pageInfo: { hasNextPage: boolean; endCursor: string | null };
}

export const PAGE_INFO = "pageInfo { hasNextPage endCursor }";

const MOST_PAGES = 200;

/** The nodes of this page and of all that follow it. */
export async function allPages<T>(first: Page<T>, next: (after: string) => Promise<Page<T>>): Promise<T[]> {
  const nodes = [...first.nodes];
  for (let { pageInfo } = first, pages = 1; pageInfo.hasNextPage; pages++) {
    if (pages === MOST_PAGES || pageInfo.endCursor === null) {
      throw new CoppiceError("limit_exceeded", `The tracker gave a list that did not end within ${MOST_PAGES} pages.`);
    }
    const page = await next(pageInfo.endCursor);
    nodes.push(...page.nodes);
    pageInfo = page.pageInfo;
  }
  return nodes;
}

/** One after another, as both services ask. */
export async function inBatches<T, R>(items: T[], size: number, read: (batch: T[]) => Promise<R[]>): Promise<R[]> {
  const results: R[] = [];
  for (let from = 0; from < items.length; from += size) results.push(...(await read(items.slice(from, from + size))));
  return results;
}

export function changedMeanwhile(service: string): CoppiceError {
  const message = `${service} gave only part of the tree. Try again, and check that the token can read all its issues.`;
  return new CoppiceError("unavailable", message);
}
