import { type Absence, describeAbsence } from "../absence.ts";
import { suggestion } from "../text.ts";
import { type Duration, timesAhead } from "./chains.ts";
import { type Graph, linksOf, pendingLinksOf, type Schedulable } from "./graph.ts";
import { ancestorsOf, isRedundant } from "./links.ts";

/** One thing that keeps a task from being ready. */
export interface Hold {
  reason: "withheld" | "draft" | "blocked" | "dependency" | "missing" | "child" | "absent";
  /** The withheld issue, the draft, the blocked task, the blocker or the child. */
  by: string;
  /** The task itself, or the ancestor that it inherits the hold from. */
  on: string;
  /** Where the work of a finished blocker or child is, since it is not here. */
  absence?: Absence;
}

/** Everything that holds a task up, whatever its own status. */
export function holdsOn(graph: Graph, id: string): Hold[] {
  const pending = pendingLinksOf(graph);
  const links = linksOf(graph);
  const holds: Hold[] = [];
  const holdIfAbsent = (by: string, on: string) => {
    const absence = graph.nodes.get(by)?.task.absent;
    if (absence) holds.push({ reason: "absent", by, on, absence });
  };
  for (const on of [id, ...ancestorsOf(links, id)]) {
    const task = graph.nodes.get(on)?.task;
    if (task?.withheld) holds.push({ reason: "withheld", by: on, on });
    if (task?.kind === "draft") holds.push({ reason: "draft", by: on, on });
    if (task?.status === "blocked") holds.push({ reason: "blocked", by: on, on });
    for (const by of pending.dependenciesOf(on)) {
      holds.push({ reason: graph.nodes.has(by) ? "dependency" : "missing", by, on });
    }
    for (const by of links.dependenciesOf(on))
      if (graph.nodes.get(by)?.task.absent && !isRedundant(links, on, by)) holdIfAbsent(by, on);
  }
  for (const by of pending.childrenOf(id)) holds.push({ reason: "child", by, on: id });
  for (const by of links.childrenOf(id)) holdIfAbsent(by, id);
  return holds;
}

export function isReady(graph: Graph, id: string): boolean {
  const task = graph.nodes.get(id)?.task;
  return task?.status === "open" && !task.external && holdsOn(graph, id).length === 0;
}

/** The ready tasks, best first: by priority, then the longest chain of work that waits on each, then age. */
export function nextAvailable<T extends Schedulable>(graph: Graph<T>, duration?: Duration<T>): T[] {
  return rank(readyIn(graph), timesAhead(graph, duration));
}

function readyIn<T extends Schedulable>(graph: Graph<T>): T[] {
  const ready: T[] = [];
  for (const { task } of graph.nodes.values()) if (isReady(graph, task.id)) ready.push(task);
  return ready;
}

export function rank<T extends Schedulable>(tasks: T[], chainLengths: ReadonlyMap<string, number>): T[] {
  return tasks
    .map((task) => ({ task, chain: chainLengths.get(task.id) ?? 0, born: Date.parse(task.createdAt) }))
    .sort((a, b) => a.task.priority - b.task.priority || b.chain - a.chain || a.born - b.born)
    .map(({ task }) => task);
}

/** In words that follow the task's id. */
export function describeHold({ reason, by, on, absence }: Hold, id: string): string {
  const through = on === id ? "" : ` (through its ancestor ${on})`;
  switch (reason) {
    case "withheld":
      return `${by === id ? "has" : `is under ${by}, which has`} text by someone without write access. Next: ${suggestion("allow", by)}`;
    case "draft":
      return by === id ? "is a draft" : `is under the draft ${by}`;
    case "blocked":
      return by === id ? "is blocked" : `is under ${by}, which is blocked`;
    case "dependency":
      return `waits for ${by}${through}`;
    case "missing":
      return `waits for ${by}, which does not exist${through}`;
    case "child":
      return `waits for its child ${by}`;
    case "absent":
      return `waits for ${by}${through}, whose work ${absence ? describeAbsence(absence) : "is not on this branch"}`;
  }
}
