import { type Cycle, findCycles } from "./cycles.ts";
import { type Graph, isPending, pendingLinksOf } from "./graph.ts";
import { type Hold, holdsOn, isReady } from "./readiness.ts";

export interface ChainLink extends Hold {
  /** The task that is held. */
  task: string;
  /** 0 for a hold on the task that was asked about. */
  depth: number;
}

export interface Explanation {
  ready: boolean;
  /** Each hold is followed by the holds on its cause. A cause that was met before is not followed again. */
  chain: ChainLink[];
  /** Where the chain ends: what must be done, decided or repaired first. */
  causes: string[];
  cycles: Cycle[];
}

/** Follows what holds a task up, and what holds that up, to the end. */
export function explain(graph: Graph, id: string): Explanation {
  const linksFrom = (task: string, depth: number): ChainLink[] =>
    isPending(graph, task) ? holdsOn(graph, task).map((hold) => ({ task, ...hold, depth })) : [];
  const chain: ChainLink[] = [];
  const causes = new Set<string>();
  const followed = new Set([id]);

  const ahead = linksFrom(id, 0).reverse();
  for (let link = ahead.pop(); link; link = ahead.pop()) {
    chain.push(link);
    if (link.reason !== "dependency" && link.reason !== "child") {
      causes.add(link.by);
    } else if (!followed.has(link.by)) {
      followed.add(link.by);
      const further = linksFrom(link.by, link.depth + 1);
      if (further.length === 0 || graph.nodes.get(link.by)?.task.status === "failed") causes.add(link.by);
      for (const next of further.reverse()) ahead.push(next);
    }
  }
  const cycles = chain.length > 0 ? findCycles(pendingLinksOf(graph), [id]) : [];
  return { ready: isReady(graph, id), chain, causes: [...causes], cycles };
}
