import type { Workspace } from "../../platform/project/workspace.ts";
import { indexedContent } from "../../platform/store/file-index.ts";
import { isReplaced, readBaseline } from "../../platform/store/imports.ts";
import { isInside, type PlanDocument, planDocuments } from "./documents.ts";
import { holdsOnePlan } from "./formats.ts";
import type { Baseline } from "./merge.ts";

/** Where an imported task came from. */
export interface Origin {
  path: string;
  /** What the source calls the task. */
  id: string | undefined;
  /** Empty for a backlog, and for a plan outside the checkout. */
  documents: PlanDocument[];
}

/** A stored origin is the path, then any scope after two colons. */
export function scoped(path: string, scope: string | undefined): string {
  return scope === undefined ? path : `${path}::${scope}`;
}

export function unscoped(origin: string): { path: string; scope: string | undefined } {
  const [path = "", scope] = origin.split(/::(.*)/s);
  return { path, scope };
}

/**
 * A task's file can come by git or in an export, and name any path. So documents have their text only if the plan was
 * imported here. Otherwise an agent can read just those that are committed.
 */
export function originOf({ db, repository }: Workspace, task: string): Origin | undefined {
  const source = indexedContent(db, task)?.source;
  if (source?.origin === undefined || isReplaced(db, source)) return undefined;
  const readFrom = readBaseline<Baseline>(db, task)?.readFrom;
  const path = readFrom ?? unscoped(source.origin).path;
  const documents = holdsOnePlan(source.format) && isInside(path) ? planDocuments(repository.checkout, path) : [];
  return { path, id: source.id, documents: readFrom ? documents : documents.map(({ path }) => ({ path })) };
}
