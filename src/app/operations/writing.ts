import { KINDS } from "../../model/task.ts";
import { parseKind, parsePriority } from "../../model/vocabulary.ts";
import { openAttemptAt, updateAttempt } from "../../platform/store/attempts.ts";
import { addTask } from "../../tracking/tasks/add.ts";
import {
  addDependency,
  addNote,
  editByHand,
  editTask,
  promoteDraft,
  removeDependency,
} from "../../tracking/tasks/edit.ts";
import { detailOf } from "../../tracking/tasks/read.ts";
import { removeTasks } from "../../tracking/tasks/remove.ts";
import { countAddedTask } from "../../work/attempts/agent-reports.ts";
import { noticeNotes } from "../../work/attempts/thread.ts";
import { EVERYONE, operation, PERSON, UNBOUND, type Watcher, type Zod } from "./operation.ts";
import {
  attemptOf,
  requireMayAddUnder,
  requireMayChange,
  requireMayForce,
  requirePersonToAllow,
} from "./permissions.ts";

export function contentShape(z: Zod) {
  const texts = z.array(z.string()).optional();
  const text = z.string().optional();
  const anchor = z.object({
    path: z.string(),
    symbol: text,
    span: z.tuple([z.int(), z.int()]).optional(),
    hash: text,
    commit: text,
    fingerprint: text,
    node: text,
  });
  return {
    description: text,
    kind: z.preprocess(parseKind, z.enum(KINDS)).optional(),
    priority: z.preprocess(parsePriority, z.number()).optional(),
    labels: texts,
    parent: z.string().nullable().optional(),
    dependsOn: texts,
    anchors: z.array(anchor).optional(),
    verify: text,
    changesTests: z.boolean().optional(),
  };
}

export const add = operation({
  name: "add",
  callers: EVERYONE,
  input: (z) => ({ title: z.string(), ...contentShape(z) }),
  run(context, task) {
    const { workspace, caller } = context;
    requirePersonToAllow(context, task);
    if (caller.task === undefined) return addTask(workspace, task);
    return workspace.db.transaction(() => {
      const parent = task.parent ?? (caller.role === "plan" ? caller.task : undefined) ?? null;
      const attempt = attemptOf(context);
      requireMayAddUnder(context, parent);
      if (attempt) countAddedTask(workspace, attempt);
      const added = addTask(workspace, { ...task, parent });
      if (attempt)
        updateAttempt(workspace.db, attempt.id, { said: { added: [...(attempt.said?.added ?? []), added.id] } });
      return added;
    });
  },
});

/** All the tasks change, or none does. */
export const edit = operation({
  name: "edit",
  callers: EVERYONE,
  input: (z) => ({
    ids: z.array(z.string()),
    change: z.object({
      title: z.string().optional(),
      ...contentShape(z),
      addLabels: z.array(z.string()).optional(),
      removeLabels: z.array(z.string()).optional(),
    }),
  }),
  run(context, { ids, change }) {
    const { workspace } = context;
    requirePersonToAllow(context, change);
    const aspects = Object.entries(change).flatMap(([aspect, value]) => (value === undefined ? [] : aspect));
    return workspace.db.transaction(() =>
      ids.map((id) => {
        requireMayChange(context, id, aspects);
        if (change.parent !== undefined) requireMayAddUnder(context, change.parent);
        return editTask(workspace, id, change);
      }),
    );
  },
});

export const note = operation({
  name: "note",
  callers: EVERYONE,
  input: (z) => ({ id: z.string(), text: z.string() }),
  run(context, { id, text }) {
    if (context.caller.role === "plan") requireMayChange(context, id, ["notes"]);
    const task = addNote(context.workspace, id, text);
    const { db } = context.workspace;
    const attempt = openAttemptAt(db, task.id);
    if (attempt) noticeNotes(db, attempt.id, [detailOf(context.workspace, task)]);
    return task;
  },
});

export const addBlockers = operation({
  name: "dep add",
  callers: EVERYONE,
  input: (z) => ({ id: z.string(), blockers: z.array(z.string()) }),
  run(context, { id, blockers }) {
    requireMayChange(context, id, ["more blockers"]);
    return addDependency(context.workspace, id, ...blockers);
  },
});

export const removeBlockers = operation({
  name: "dep rm",
  callers: EVERYONE,
  input: (z) => ({ id: z.string(), blockers: z.array(z.string()) }),
  run(context, { id, blockers }) {
    requireMayChange(context, id, ["dependsOn"]);
    return removeDependency(context.workspace, id, ...blockers);
  },
});

export const promote = operation({
  name: "promote",
  callers: UNBOUND,
  input: (z) => ({ ids: z.array(z.string()), message: z.string().optional() }),
  run: ({ workspace }, { ids, message }) =>
    workspace.db.transaction(() => ids.map((id) => promoteDraft(workspace, id, message))),
});

export const remove = operation({
  name: "rm",
  callers: [...UNBOUND, "plan"],
  input: (z) => ({ ids: z.array(z.string()), force: z.boolean().optional() }),
  run(context, { ids, force }) {
    requireMayForce(context, force);
    for (const id of ids) requireMayChange(context, id, ["kind"]);
    return removeTasks(context.workspace, ids, { force });
  },
});

/** It emits each file's path, and the host has the person edit that before `emit` returns. */
export const editFiles = operation({
  name: "edit by hand",
  callers: PERSON,
  input: (z) => ({ ids: z.array(z.string()) }),
  run: ({ workspace }, { ids }, { emit }: Watcher<string>) =>
    ids.map((id) => editByHand(workspace, id, (path) => emit(`${workspace.root}/${path}`))),
});
