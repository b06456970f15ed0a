import { CoppiceError } from "../../../model/errors.ts";
import { LIMITS } from "../../../model/limits.ts";
import { type TaskTree, WITHHELD_TITLE } from "../../../model/tracker.ts";
import { treeWithin, withProjects } from "../tree.ts";
import type { IssueReader } from "./reader.ts";
import type { Discussion, Issue } from "./service.ts";

/** One whole reading of a tree, which later readings of single issues keep up to date. */
export class IssueTree<I extends Issue> {
  /** The root, and then all under it. */
  readonly members: I[];
  readonly #issues: Map<string, I>;
  /** Blockers that are neither under the root nor above it. Their own links are not followed. */
  readonly #outside: Set<string>;

  private constructor(members: I[], ancestors: I[], outside: I[]) {
    this.members = members;
    this.#issues = new Map([...members, ...ancestors, ...outside].map((issue) => [issue.key, issue]));
    this.#outside = new Set(outside.map(({ key }) => key));
  }

  /** Level by level from the root, then upwards, since a task also waits for what its ancestors wait for. */
  static async read<I extends Issue>(service: IssueReader<I, I & Discussion>, name: string): Promise<IssueTree<I>> {
    const seen = new Set<string | null>([null]);
    const unseen = (issues: I[]) => {
      const fresh = issues.filter(({ key }) => !seen.has(key) && seen.add(key));
      if (seen.size - 1 <= LIMITS.hostedTreeIssues) return fresh;
      const message = `${name} has over ${LIMITS.hostedTreeIssues} issues under it, which is the limit. Start lower down.`;
      throw new CoppiceError("limit_exceeded", message);
    };
    const load = async (keys: (string | null)[]) =>
      unseen(await service.load([...new Set(keys)].filter((key): key is string => !seen.has(key))));

    const root = unseen([await service.find(name)]);
    const members: I[] = [];
    for (let level = root; level.length > 0; level = unseen(await service.childrenOf(level))) members.push(...level);
    const ancestors: I[] = [];
    for (let level = root; level.length > 0; ancestors.push(...level)) {
      level = await load(level.map(({ parentKey }) => parentKey));
    }
    const outside = await load([...members, ...ancestors].flatMap(({ blockerKeys }) => blockerKeys));
    return new IssueTree(members, ancestors, outside);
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
    const tree = treeWithin(withProjects(tasks), idOf(this.members[0]?.key) ?? null);
    const calledOff = this.#calledOff();
    const notRun = this.members.slice(1).filter((issue) => !isLocal(issue) || calledOff.has(issue.parentKey));
    const ids = new Set(notRun.map(({ key }) => idOf(key)));
    const outsidersOf = new Map(issues.map(({ task, outsiders }) => [task.id, outsiders]));
    for (const task of tree.tasks) {
      task.external ||= ids.has(task.id);
      const outsiders = outsidersOf.get(task.id) ?? [];
      if (outsiders.length > 0)
        Object.assign(task, { title: WITHHELD_TITLE, withheld: { title: task.title, outsiders } });
    }
    return tree;
  }

  /** The cancelled issues and all under them, which these services leave open. */
  #calledOff(): Set<string | null> {
    const keys = new Set<string | null>();
    for (const { key, parentKey } of this.members) {
      if (keys.has(parentKey) || this.#issues.get(key)?.task.status === "cancelled") keys.add(key);
    }
    return keys;
  }
}
