import { GROUP_VARIABLE } from "./processes.ts";
import { REPOSITORY_VARIABLES, trackerVariables } from "./withheld.ts";

const WITHHELD = new Set([
  "COPPICE_QUEUE_URL",
  "COPPICE_CHANNEL",
  "PGPASSWORD",
  GROUP_VARIABLE,
  ...REPOSITORY_VARIABLES,
]);

/**
 * The user's environment, less what would let an agent act on the tracker, the queue or the user's own checkout.
 * A detached process that is given it also outlives the agent from within which it was started.
 */
export function agentEnvironment(extra: Record<string, string> = {}, passed: string[] = []): Record<string, string> {
  const inherited: Record<string, string> = {};
  for (const [name, value] of Object.entries(process.env)) {
    const isLogin = [...trackerVariables].some((names) => names.test(name));
    const isWithheld = (WITHHELD.has(name) || isLogin) && !passed.includes(name);
    if (value !== undefined && !isWithheld) inherited[name] = value;
  }
  return { ...inherited, ...extra };
}
