import { CoppiceError } from "../../../model/errors.ts";
import { ancestorsOf } from "../../../model/graph/links.ts";
import { LIMITS } from "../../../model/limits.ts";
import { isFinished } from "../../../model/task.ts";
import { type TaskTree, WITHHELD_TITLE } from "../../../model/tracker.ts";
import { treeWithin, withProjects } from "../tree.ts";
import type { IssueReader } from "./reader.ts";
import type { Discussion, Issue } from "./service.ts";

/** The issues of a repository or team that have any of these labels. */
export interface Labelled {
  area: string;
  labels: string[];
}

/** One whole reading of a tree, which later readings of single issues keep up to date. */
export class IssueTree<I extends Issue> {
  /** The root or the labelled issues, and then all under them. */
  readonly members: I[];
  readonly #root: string | null;
  readonly #issues: Map<string, I>;
  /** Blockers that are neither members nor above one. Their own links are not followed. */
  readonly #outside: Set<string>;

  private constructor(root: string | null, members: I[], ancestors: I[], outside: I[]) {
    this.#root = root;
    this.members = members;
    this.#issues = new Map([...members, ...ancestors, ...outside].map((issue) => [issue.key, issue]));
    this.#outside = new Set(outside.map(({ key }) => key));
  }

  /**
   * Level by level from the named issue or the labelled ones, then upwards, since a task also waits for what its ancestors
   * wait for. A label lists no finished issue, so those of the `earlier` reading stay as they were. The first reading
   * has instead those that a merge closed while no run was looking.
   */
  static async read<I extends Issue>(
    service: IssueReader<I, I & Discussion>,
    scope: string | Labelled,
    earlier?: IssueTree<I>,
  ): Promise<IssueTree<I>> {
    const seen = new Set<string | null>([null]);
    const unseen = (issues: I[]) => {
      const fresh = issues.filter(({ key }) => !seen.has(key) && seen.add(key));
      if (seen.size - 1 > LIMITS.hostedTreeIssues) throw tooLarge(scope);
      return fresh;
    };
    const load = async (keys: (string | null)[]) =>
      unseen(await service.load([...new Set(keys)].filter((key): key is string => !seen.has(key))));

    const tops = typeof scope === "string" ? unseen([await service.find(scope)]) : [];
    if (typeof scope !== "string")
      for (const label of scope.labels) tops.push(...unseen(await service.labelled(scope.area, label)));
    const members: I[] = [];
    for (let level = tops; level.length > 0; level = unseen(await service.childrenOf(level))) members.push(...level);
    const ancestors: I[] = [];
    for (let level = tops; level.length > 0; ancestors.push(...level)) {
      level = await load(level.map(({ parentKey }) => parentKey));
    }
    const outside = await load([...members, ...ancestors].flatMap(({ blockerKeys }) => blockerKeys));
    if (typeof scope === "string") return new IssueTree(tops[0]?.key ?? null, members, ancestors, outside);

    const fresh = new Map([...ancestors, ...outside].map((issue) => [issue.key, issue]));
    const before = earlier
      ? earlier.members.flatMap(({ key }) => fresh.get(key) ?? earlier.#issues.get(key) ?? [])
      : ((await service.unsettled?.(scope.area, scope.labels)) ?? []);
    const finished = before
      .filter(({ key, task }) => isFinished(task.status) && (fresh.has(key) || !seen.has(key)))
      .slice(-LIMITS.hostedTreeIssues);
    return new IssueTree(null, [...members, ...finished], ancestors, outside);
  }

  /** Returns false if the issue's links have changed, so that the tree must be read again. */
  update(issue: I): boolean {
    const known = this.#issues.get(issue.key);
    if (!known) return true;
    const { parentKey, blockerKeys } = known;
    this.#issues.set(issue.key, { ...issue, parentKey, blockerKeys });
    return this.#outside.has(issue.key) || `${[parentKey, blockerKeys]}` === `${[issue.parentKey, issue.blockerKeys]}`;
  }

  tree(isLocal: (issue: I) => boolean): TaskTree {
    const idOf = (key: string | null | undefined) => this.#issues.get(key ?? "")?.task.id;
    const issues = [...this.#issues.values()];
    const tasks = issues.map(({ key, task, parentKey, blockerKeys }) => ({
      ...task,
      parent: (!this.#outside.has(key) && idOf(parentKey)) || null,
      dependsOn: blockerKeys.flatMap((blocker) => idOf(blocker) ?? []),
    }));
    const tree = treeWithin(withProjects(tasks), idOf(this.#root) ?? null);
    const toRun = this.members.filter(
      (issue) => issue.key === this.#root || (isLocal(issue) && !this.#isCalledOff(issue)),
    );
    const ids = new Set(toRun.map(({ key }) => idOf(key)));
    const outsidersOf = new Map(issues.map(({ task, outsiders }) => [task.id, outsiders]));
    const unsettled = new Set(issues.flatMap(({ task, isUnsettled }) => (isUnsettled ? task.id : [])));
    for (const task of tree.tasks) {
      task.external = !ids.has(task.id);
      if (unsettled.has(task.id)) task.isUnsettled = true;
      const outsiders = outsidersOf.get(task.id) ?? [];
      if (outsiders.length > 0)
        Object.assign(task, { title: WITHHELD_TITLE, withheld: { title: task.title, outsiders } });
    }
    return tree;
  }

  /** These services leave open what is under a cancelled issue. What is above a root that was named does not count. */
  #isCalledOff({ key }: I): boolean {
    const parentOf = (each: string) => (each === this.#root ? null : (this.#issues.get(each)?.parentKey ?? null));
    return ancestorsOf({ parentOf }, key).some((above) => this.#issues.get(above)?.task.status === "cancelled");
  }
}

function tooLarge(scope: string | Labelled): CoppiceError {
  const most = LIMITS.hostedTreeIssues;
  const message =
    typeof scope === "string"
      ? `${scope} has over ${most} issues under it, which is the limit. Start lower down.`
      : `Over ${most} issues of ${scope.area} have ${scope.labels.join(" or ")}, or are under one that has, which is the limit.`;
  return new CoppiceError("limit_exceeded", message);
}
