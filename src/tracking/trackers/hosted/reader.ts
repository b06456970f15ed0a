import { isFinished } from "../../../model/task.ts";
import { nameIn } from "../ids.ts";
import { withAllowance } from "./allowance.ts";
import type { Discussion, Issue, Service } from "./service.ts";

export type IssueReader<I extends Issue, Detail extends I & Discussion> = Pick<
  Service<I, Detail>,
  "find" | "load" | "childrenOf" | "labelled" | "unsettled"
>;

/**
 * Reads issues as the service does, but one whose text has been allowed has no outsiders. Only its comments can tell,
 * and a list has none, so such an issue is read by itself.
 */
export function heedingAllowances<I extends Issue, Detail extends I & Discussion>(
  service: IssueReader<I, Detail>,
): IssueReader<I, Detail> {
  /** The last reading of each. One that waits to be allowed is left out, since a comment need not change its date. */
  const settled = new Map<string, I>();

  async function find(name: string): Promise<Detail> {
    const issue = withAllowance(await service.find(name));
    if (issue.outsiders.length === 0 || isFinished(issue.task.status)) settled.set(issue.key, issue);
    else settled.delete(issue.key);
    return issue;
  }

  async function heed(listed: I): Promise<I> {
    if (listed.outsiders.length === 0) return listed;
    const known = settled.get(listed.key);
    const isCurrent = known?.task.updatedAt === listed.task.updatedAt && known.task.title === listed.task.title;
    return isCurrent ? { ...listed, outsiders: known.outsiders } : find(nameIn(listed.task.id));
  }

  async function heedEach(listed: I[]): Promise<I[]> {
    const issues: I[] = [];
    for (const issue of listed) issues.push(await heed(issue));
    return issues;
  }

  return {
    find,
    load: async (keys) => heedEach(await service.load(keys)),
    labelled: async (area, label) => heedEach(await service.labelled(area, label)),
    unsettled: async (area, labels) => heedEach((await service.unsettled?.(area, labels)) ?? []),
    childrenOf: async (parents) => heedEach(await service.childrenOf(parents)),
  };
}
