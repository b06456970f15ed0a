import { FORMATS, isChecklist } from "../../tracking/importers/formats.ts";
import { importPath } from "../../tracking/importers/import.ts";
import type { BulkProgress } from "../../tracking/tasks/bulk.ts";
import { operation, refusalFor, UNBOUND, type Watcher } from "./operation.ts";

export { FORMATS, isChecklist };

export const importTasks = operation({
  name: "import",
  callers: UNBOUND,
  input: (z) => ({
    path: z.string(),
    format: z.enum(FORMATS).optional(),
    dryRun: z.boolean().optional(),
    parallel: z.boolean().optional(),
    withChecks: z.boolean().optional(),
  }),
  run: ({ workspace, caller }, { path, ...options }, { emit }: Watcher<BulkProgress>) => {
    if (options.withChecks && caller.role !== "person") throw refusalFor(caller, "make a plan's commands its checks");
    // This process would read for an agent what the sandbox hides from it.
    return importPath(workspace, path, {
      ...options,
      within: caller.isUnconfined ? undefined : caller.checkout,
      onProgress: emit,
    });
  },
});
