import { hasCode, messageOf } from "../../model/errors.ts";
import type { Settings } from "../../platform/project/settings.ts";
import type { Executor } from "../attempts/executor.ts";

/**
 * Throws unless the run could start the agents that it needs, undefined standing for its own. The settings are shared
 * with people who have other programs, so a fallback may be missing, and so may the run's own agent if a fallback is not.
 */
export function requireAgents(
  executor: Executor,
  needed: (string | undefined)[],
  { fallback, escalate }: Settings,
  notify: (message: string) => void,
): void {
  const isInstalled = (agent: string | undefined) => {
    try {
      executor.checkAgents([agent]);
      return true;
    } catch (error) {
      if (!hasCode(error, "agent_missing")) throw error;
      notify(messageOf(error));
      return false;
    }
  };
  const hasFallback = fallback.filter(isInstalled).length > 0;
  if (hasFallback && needed.includes(undefined)) isInstalled(undefined);
  if (escalate.agent !== undefined) executor.checkAgents([escalate.agent]);
  executor.checkAgents(hasFallback ? needed.filter((agent) => agent !== undefined) : needed);
}
