import { localPath } from "../../model/caller.ts";
import { EVERYONE, operation, pathHere, UNBOUND } from "./operation.ts";
import { requireMayChange } from "./permissions.ts";

const pins = () => import("../../tracking/anchors/tasks/pin.ts");

/** Turns what a person types, such as `src/login.ts#Login`, into anchors for `add`. It changes nothing. */
export const makeAnchorsFrom = operation({
  name: "make anchors",
  callers: EVERYONE,
  input: (z) => ({ at: z.array(z.string()) }),
  run: async (context, { at }) =>
    (await pins()).makeAnchors(
      context.workspace,
      at.map((anchor) => pathHere(context, anchor)),
    ),
});

export const changeAnchors = operation({
  name: "anchor",
  callers: EVERYONE,
  input: (z) => ({ id: z.string(), how: z.enum(["add", "rm", "accept"]), anchors: z.array(z.string()) }),
  async run(context, { id, how, anchors }) {
    requireMayChange(context, id, [how === "add" ? "more anchors" : "anchors"]);
    const { addAnchors, removeAnchors, acceptAnchors } = await pins();
    const change = { add: addAnchors, rm: removeAnchors, accept: acceptAnchors }[how];
    return change(
      context.workspace,
      id,
      anchors.map((anchor) => (how === "add" ? pathHere(context, anchor) : localPath(context.caller, anchor))),
    );
  },
});

export const codeContext = operation({
  name: "context",
  callers: EVERYONE,
  input: (z) => ({ id: z.string() }),
  run: async ({ workspace }, { id }) =>
    (await import("../../tracking/anchors/tasks/context.ts")).taskContext(workspace, id),
});

export const drift = operation({
  name: "drift",
  callers: EVERYONE,
  input: () => ({}),
  run: async ({ workspace }) => (await import("../../tracking/anchors/tasks/queries.ts")).driftedTasks(workspace),
});

export const scan = operation({
  name: "scan",
  callers: UNBOUND,
  input: (z) => ({ paths: z.array(z.string()), dryRun: z.boolean().optional(), draft: z.boolean().optional() }),
  run: async ({ workspace }, options) =>
    (await import("../../tracking/anchors/tasks/scan.ts")).scanComments(workspace, options),
});
