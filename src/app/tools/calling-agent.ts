import { type Caller, callerFromEnvironment } from "../../model/caller.ts";
import { processTable } from "../../platform/process/process-table.ts";
import { identify, markOf } from "../../platform/process/processes.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { conversationIn } from "../../platform/store/sessions.ts";

interface CallerSearch {
  /** The conversation of a caller about whom nothing is known. */
  otherwise: string;
  /** How far above this process the agent may be: 1 for a server that it started, more for a command in its shell. */
  generations: number;
}

const FROM_A_SHELL: CallerSearch = { otherwise: "terminal", generations: 8 };

/** Whoever this process is acting for: an agent that Coppice started, or one whose hooks have reported to it. */
export function callerOfThisProcess(workspace: Workspace, { otherwise, generations } = FROM_A_SHELL): Caller {
  const bound = callerFromEnvironment();
  const conversation = bound.conversation ?? reportedAbove(workspace, generations) ?? otherwise;
  return { ...bound, conversation, actor: workspace.actor(), checkout: workspace.repository.checkout };
}

/** An agent runs its hooks and its MCP servers as its children, which is all that connects the two. */
export function markOfParent(): string {
  return markOf(identify(process.ppid));
}

function reportedAbove({ db }: Workspace, generations: number): string | undefined {
  let pid: number | undefined = process.ppid;
  for (let climbed = 0; pid && climbed < generations; climbed++) {
    const reported = conversationIn(db, markOf(identify(pid)));
    if (reported) return reported.id;
    pid = processTable.find(pid)?.parent;
  }
  return undefined;
}
