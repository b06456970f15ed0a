import { KINDS, STATUSES } from "../../model/task.ts";
import { selectRowsAsJson, selectTasksAsJson } from "../../platform/store/task-lists.ts";
import { listFilter, readyFilter, showTask } from "../../tracking/tasks/read.ts";
import { searchFilter } from "../../tracking/tasks/search.ts";
import { EVERYONE, operation, pathHere, type Zod } from "./operation.ts";
import { requireOwnStore } from "./permissions.ts";

const FILTERS = { list: listFilter, ready: readyFilter };

export function filterShape(z: Zod) {
  const texts = z.array(z.string()).optional();
  return {
    statuses: z.array(z.enum(STATUSES)).optional(),
    all: z.boolean().optional(),
    under: z.string().optional(),
    labels: texts,
    kinds: z.array(z.enum(KINDS)).optional(),
    assignee: z.string().optional(),
    priority: z.int().optional(),
    ids: texts,
    limit: z.int().min(0).optional(),
  };
}

/** It gives JSON text, since a host may only write thousands of tasks out again. `asRows` gives just what a table shows. */
export const list = operation({
  name: "list",
  callers: EVERYONE,
  input: (z) => ({
    query: z.enum(["list", "ready", "search"]),
    text: z.string().optional(),
    filter: z.object(filterShape(z)),
    from: z.string().optional(),
    file: z.string().optional(),
    touching: z.string().optional(),
    asRows: z.boolean().optional(),
  }),
  run(context, { query, text = "", filter, from, file, touching, asRows }): string | Promise<string> {
    const { workspace } = context;
    const select = (ids = filter.ids) => {
      const found =
        query === "search"
          ? searchFilter(workspace, text, { ...filter, ids })
          : FILTERS[query](workspace, { ...filter, ids });
      return (asRows ? selectRowsAsJson : selectTasksAsJson)(workspace.db, found);
    };
    requireOwnStore(context, from);
    if (from !== undefined) {
      return import("../../tracking/trackers/listing.ts")
        .then(({ listFrom }) => listFrom(workspace, from, { ...filter, ready: query === "ready" }))
        .then(JSON.stringify);
    }
    if (file === undefined && touching === undefined) return select();
    return import("../../tracking/anchors/tasks/queries.ts")
      .then(({ idsByCode }) => idsByCode(workspace, { file: file && pathHere(context, file), touching }, filter))
      .then(select);
  },
});

export const show = operation({
  name: "show",
  callers: EVERYONE,
  input: (z) => ({ ids: z.array(z.string()) }),
  run: ({ workspace }, { ids }) => ids.map((id) => showTask(workspace, id)),
});

/** The checkout that holds the task folder. */
export const locate = operation({
  name: "root",
  callers: EVERYONE,
  input: () => ({}),
  run: ({ workspace }) => workspace.root,
});
