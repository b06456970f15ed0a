import type { ProcessIdentity } from "../../model/process.ts";
import { runShell, type ShellRequest, type ShellResult } from "./shell.ts";

/** Keeps track of the process groups that are running, so that they can be ended if their owner dies. */
export interface ProcessLedger {
  started(leader: ProcessIdentity): void;
  ended(leader: ProcessIdentity): void;
}

/** Has the group that `work` starts in the ledger for as long as it runs. */
export async function tracked<T>(
  ledger: ProcessLedger,
  work: (onStart: (leader: ProcessIdentity) => void) => Promise<T>,
): Promise<T> {
  const leaders: ProcessIdentity[] = [];
  try {
    return await work((leader) => {
      ledger.started(leader);
      leaders.push(leader);
    });
  } finally {
    for (const leader of leaders) ledger.ended(leader);
  }
}

export function runTracked(ledger: ProcessLedger, request: ShellRequest): Promise<ShellResult> {
  return tracked(ledger, (onStart) => runShell({ ...request, onStart }));
}

/** What went wrong with a command, for a person or an agent to read. */
export function describeFailure(what: string, { reason, output }: ShellResult): string {
  return `${what} ${reason}.\n${output}`.trim();
}
