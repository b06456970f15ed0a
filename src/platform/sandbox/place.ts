import type { Settings } from "../project/settings.ts";

/** Where a program works, and what it needs there beyond what every program in the sandbox gets. */
export interface Place {
  folder: string;
  writable: string[];
  readable: string[];
  /** Inside what is writable. */
  readOnly: string[];
  /** Agents share one package cache and checks another, so that no agent can change what a check installs. */
  cache: "agents" | "checks";
  /** For caches that two programs cannot use at once. Without it, they last only as long as the program. */
  ownCache?: string | undefined;
  /** The user's own commands, whose files it may read. A command that an agent wrote is never among them. */
  commands?: string[];
  /** Only for an agent: its name, what to keep its conversation under, and the one that it goes on with. */
  agent?: { name: string; memory: string; resumes?: string | undefined };
  /** The user works in this folder too, with their own tools. */
  isUsers?: boolean;
}

/** An agent that may only read gets no folder to write, whether or not it asks first. */
export function underPolicy(place: Place, policy: Settings["permissions"]): Place {
  return policy === "read-only" ? { ...place, writable: [], readOnly: [] } : place;
}
