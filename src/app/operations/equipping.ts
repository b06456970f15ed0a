import { HOSTS, type HostName } from "../setup/hosts.ts";
import { applySetup, coppiceCommand, planSetup } from "../setup/setup.ts";
import { operation, PERSON } from "./operation.ts";

/** Gives an agent that a person uses Coppice's tools and hooks, or takes them away. */
export const equip = operation({
  name: "setup",
  callers: PERSON,
  input: (z) => ({ host: z.enum(Object.keys(HOSTS) as HostName[]), remove: z.boolean(), dryRun: z.boolean() }),
  run({ workspace }, { host, remove, dryRun }) {
    const { checkout } = workspace.repository;
    const changes = planSetup(checkout, host, remove ? "remove" : "add");
    if (!dryRun) applySetup(checkout, changes);
    if (!remove && coppiceCommand().length > 1)
      workspace.warn(
        "coppice is not on PATH, so these files name it by its place on this machine. Do not commit them.",
      );
    return changes;
  },
});
