import { criticalPath } from "../../model/graph/chains.ts";
import { type Graph, graphOfTasks, linksOf, type Schedulable } from "../../model/graph/graph.ts";
import { ancestorsOf } from "../../model/graph/links.ts";
import { type Branch, forestOf, type Progress, progressByParent, tasksIn } from "../../model/graph/outline.ts";
import { asSiblings } from "../../model/graph/siblings.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { allOutlines } from "../../platform/store/queries.ts";
import { selectIds } from "../../platform/store/task-lists.ts";
import { type Card, cardsOf } from "./cards.ts";
import { catchUp } from "./watch.ts";

/** A plan with more tasks than this opens folded. */
const MOST_UNFOLDED = 40;

export interface PlanOptions {
  /** Also the trees in which everything has finished. */
  all?: boolean;
  /** Tasks to unfold and to fold, whatever the plan's size. */
  open?: string[];
  shut?: string[];
  /** How many tasks to show under one parent. Those on the critical path are shown besides. */
  limit: number;
}

export interface PlanLevel {
  nodes: PlanNode[];
  /** How many siblings the limit left out. */
  more: number;
}

export interface PlanNode {
  card: Card;
  /** Null for a task with no children. */
  progress: Progress | null;
  /** It is on the critical path, or holds a task that is. */
  critical: boolean;
  /** Null while it is folded. */
  inside: PlanLevel | null;
}

/** Always between siblings. `from` blocks `to`. */
export interface PlanLink {
  from: string;
  to: string;
  /** False when it only stands for links between tasks inside them. */
  direct: boolean;
  critical: boolean;
}

export interface Plan extends PlanLevel {
  links: PlanLink[];
  /** How many tasks are on the critical path. A task that waits for nothing is no path, so this is never 1. */
  criticalLength: number;
}

/**
 * The graph of the `tree` operation with no root, at a fifth of the cost. The tasks are in the same order, since that
 * decides which of two equal chains is the critical path.
 */
export function wholeGraph({ db }: Workspace): Graph {
  const outlines = new Map(allOutlines(db).map((task) => [task.id, task]));
  const tasks = selectIds(db, { unreadable: true }).flatMap((id) => outlines.get(id) ?? []);
  // A task whose file is broken is still work to be done.
  for (const task of tasks) task.external = false;
  return graphOfTasks(tasks);
}

/** The forest as far as it is unfolded, with the dependencies between what shows. */
export function planOf(workspace: Workspace, graph: Graph, options: PlanOptions): Plan {
  catchUp(workspace);
  const forest = forestOf(graph, options).toSorted((a, b) => Number(!a.children.length) - Number(!b.children.length));
  const chain = criticalPath(graph, graph.root ?? undefined).map(({ id }) => id);
  const path = chain.length > 1 ? chain : [];
  const critical = new Set(path.flatMap((id) => [id, ...ancestorsOf(linksOf(graph), id)]));
  const progress = progressByParent(graph);
  const tasks = tasksIn(forest);
  const isSmall = tasks.length <= MOST_UNFOLDED;
  const shown = new Set<string>();

  function levelOf(branches: Branch<Schedulable>[]): PlanLevel {
    const kept = branches.filter(
      ({ task }, index) => index < options.limit || (index < 10 * options.limit && critical.has(task.id)),
    );
    const ids = kept.map(({ task }) => task.id);
    const cards = new Map(cardsOf(workspace, ids).map((card) => [card.id, card]));
    let more = branches.length - kept.length;
    const nodes = kept.flatMap(({ task: { id }, children }) => {
      const card = cards.get(id);
      if (!card) {
        // Its file is broken, so its children show in its place.
        const level = levelOf(children);
        more += level.more;
        return level.nodes;
      }
      shown.add(id);
      const opensItself = isSmall || (forest.length === 1 && branches === forest);
      const isOpen = children.length > 0 && !options.shut?.includes(id) && (opensItself || options.open?.includes(id));
      return {
        card,
        progress: progress.get(id) ?? null,
        critical: critical.has(id),
        inside: isOpen ? levelOf(children) : null,
      };
    });
    return { nodes, more };
  }

  const top = levelOf(forest);
  return { ...top, links: linksAmong(graph, shown, tasks, path), criticalLength: path.length };
}

function linksAmong(graph: Graph, shown: Set<string>, tasks: Schedulable[], path: string[]): PlanLink[] {
  const parents = linksOf(graph);
  const links = new Map<string, PlanLink>();
  for (const { id } of tasks) {
    for (const blocker of parents.dependenciesOf(id)) {
      // Most links of a large plan lie within one folded task.
      if (!shown.has(id) && parents.parentOf(id) === parents.parentOf(blocker)) continue;
      const [from = "", to = ""] = asSiblings(parents, blocker, id) ?? [];
      const key = [from, to].join("/");
      const direct = links.get(key)?.direct || (from === blocker && to === id);
      if (shown.has(from) && shown.has(to)) links.set(key, { from, to, direct, critical: false });
    }
  }
  for (const [index, id] of path.entries()) {
    const link = links.get(asSiblings(parents, path[index - 1] ?? id, id)?.join("/") ?? "");
    if (link) link.critical = true;
  }
  return [...links.values()];
}
