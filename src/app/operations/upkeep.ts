import type { TaskDetail } from "../../model/task.ts";
import { archiveTasks } from "../../tracking/tasks/archive.ts";
import { lookAtPullRequests } from "../pull-requests.ts";
import { EVERYONE, operation, PERSON, UNBOUND, type Watcher } from "./operation.ts";

export const init = operation({
  name: "init",
  callers: PERSON,
  input: () => ({}),
  async run({ workspace }) {
    const result = (await import("../../tracking/tasks/init.ts")).initProject(workspace);
    return { ...result, found: await (await import("../../work/run/findings.ts")).describeProject(workspace) };
  },
});

/** It emits the tasks one at a time, oldest first. */
export const exportAll = operation({
  name: "export",
  callers: EVERYONE,
  input: () => ({}),
  async run({ workspace }, _, { emit }: Watcher<TaskDetail>) {
    const { exportTasks } = await import("../../tracking/tasks/export.ts");
    for (const task of await exportTasks(workspace)) emit(task);
  },
});

export const sync = operation({
  name: "sync",
  callers: UNBOUND,
  input: (z) => ({ remote: z.string().optional() }),
  async run({ workspace }, options) {
    await lookAtPullRequests(workspace);
    return (await import("../../tracking/sync/sync.ts")).syncState(workspace, options);
  },
});

export const archive = operation({
  name: "archive",
  callers: UNBOUND,
  input: (z) => ({ olderThanMs: z.number().optional(), dryRun: z.boolean().optional() }),
  run: ({ workspace }, options) => ({
    tasks: archiveTasks(workspace, options),
    folder: `${workspace.folder.path}/archive`,
  }),
});

export const examine = operation({
  name: "doctor",
  callers: PERSON,
  input: (z) => ({ fix: z.boolean().optional() }),
  // The store may be what is damaged.
  needsStore: false,
  run: async ({ options }, { fix }) => (await import("../../tracking/doctor/doctor.ts")).doctor({ ...options, fix }),
});
