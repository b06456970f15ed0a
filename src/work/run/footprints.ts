import { isFound } from "../../model/anchor.ts";
import type { TaskGraph } from "../../model/graph/graph.ts";
import { isFinished } from "../../model/task.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { locateEach } from "../../tracking/anchors/tasks/whereabouts.ts";
import type { Region } from "./overlap.ts";

/** The code that each task is expected to change. */
export class Footprints {
  readonly #workspace: Workspace;
  #graph: TaskGraph | undefined;
  #anchored = new Map<string, { anchors: string; regions: Region[] }>();

  constructor(workspace: Workspace) {
    this.#workspace = workspace;
  }

  /** Code that overlaps still does after it has moved, so one look serves until some task's anchors change. */
  async refresh(graph: TaskGraph): Promise<void> {
    if (graph === this.#graph) return;
    this.#graph = graph;
    const tasks = [...graph.nodes.values()]
      .map(({ task }) => task)
      .filter(({ status, anchors }) => anchors?.length && !isFinished(status));
    if (tasks.every(({ id, anchors }) => this.#anchored.get(id)?.anchors === JSON.stringify(anchors))) return;
    const workspace = this.#workspace;
    const located = await locateEach(
      workspace,
      new Map(tasks.map(({ id, anchors = [] }) => [id, anchors])),
      workspace.root,
    );
    this.#anchored = new Map();
    for (const { id, anchors } of tasks) {
      const regions = (located.get(id) ?? []).map((at) =>
        isFound(at) ? { path: at.path, startLine: at.startLine, endLine: at.endLine } : { path: at.anchor.path },
      );
      this.#anchored.set(id, { anchors: JSON.stringify(anchors), regions });
    }
  }

  of(ids: string[]): Region[] {
    return ids.flatMap((id) => this.#anchored.get(id)?.regions ?? []);
  }
}
