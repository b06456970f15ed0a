import type { Attempt } from "../../model/attempt.ts";
import type { TaskGraph } from "./live-graph.ts";
import type { Region } from "./overlap.ts";

/** The code that each task is expected to change. */
export class Footprints {
  /** The files that a task's work changed, where that work met a conflict. */
  readonly #contested = new Map<string, Region[]>();
  #anchored = new Map<string, Region[]>();

  async refresh(graph: TaskGraph): Promise<void> {
    this.#anchored = new Map([...graph.nodes.values()].map(({ task }) => [task.id, task.anchors ?? []]));
  }

  /** Tasks that conflicted take turns from then on, or they would only conflict again. */
  learnFrom({ outcome, tasks, paths = [] }: Attempt): void {
    for (const id of outcome === "conflict" ? tasks : [])
      this.#contested.set(
        id,
        paths.map((path) => ({ path })),
      );
  }

  of(ids: string[]): Region[] {
    return ids.flatMap((id) => [...(this.#anchored.get(id) ?? []), ...(this.#contested.get(id) ?? [])]);
  }
}
