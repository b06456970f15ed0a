import { type Attempt, NATIVE } from "../../model/attempt.ts";
import { CoppiceError } from "../../model/errors.ts";
import { buildGraph } from "../../model/graph/graph.ts";
import type { Task } from "../../model/task.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { attemptsAt } from "../../platform/store/attempts.ts";
import { findTask } from "../../tracking/tasks/freshness.ts";
import { taskOf } from "../../tracking/tasks/read.ts";
import { withLinks } from "../../tracking/trackers/listing.ts";
import { type OpenTracker, openTracker } from "../../tracking/trackers/open.ts";
import { isTrackerId } from "../../tracking/trackers/source.ts";

/** A task that a person has named, in whichever tracker it is. */
export interface Subject extends OpenTracker {
  id: string;
  /** As it is now. */
  read(): Promise<Task>;
  /** The attempts to do it, oldest first. */
  attempts(): Attempt[];
}

export async function openSubject(workspace: Workspace, reference: string): Promise<Subject> {
  const attemptsTo = (id: string) => attemptsAt(workspace.db, id).filter(({ role }) => role === "work");
  if (!isTrackerId(reference.trim())) {
    const id = findTask(workspace, reference);
    return {
      ...(await openTracker(workspace, NATIVE)),
      id,
      read: async () => taskOf(workspace, id),
      attempts: () => attemptsTo(id),
    };
  }
  const source = await openTracker(workspace, reference.trim());
  const tree = () => source.tracker.getTaskTree(source.root).then(buildGraph);
  const id = (await tree()).root;
  if (id === null) throw new CoppiceError("usage", `${reference} names no task.`);
  async function read(): Promise<Task> {
    // Asking brings a hosted tracker's copy of the tree up to date.
    await source.tracker.getTask(id as string);
    const graph = await tree();
    const node = graph.nodes.get(graph.root ?? "");
    if (!node) throw new CoppiceError("not_found", `${reference} is gone.`);
    return withLinks(graph, node.task);
  }
  return { ...source, id, read, attempts: () => attemptsTo(id) };
}
