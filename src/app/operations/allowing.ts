import { operation, PERSON } from "./operation.ts";

/** Without `text`, which is the digest that it gave before, it only reads. */
export const allow = operation({
  name: "allow",
  callers: PERSON,
  input: (z) => ({ id: z.string(), text: z.string().optional() }),
  run: async ({ workspace }, { id, text }) =>
    (await import("../../tracking/trackers/allow.ts")).allowIssue(workspace, id.trim(), text?.trim()),
});
