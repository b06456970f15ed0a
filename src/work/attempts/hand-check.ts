import { CoppiceError } from "../../model/errors.ts";
import { randomId } from "../../model/ids.ts";
import { keyLines } from "../../model/key-lines.ts";
import { suggestion } from "../../model/text.ts";
import { agentEnvironment } from "../../platform/process/environment.ts";
import { Supervisor } from "../../platform/process/supervisor.ts";
import { requireSettings } from "../../platform/project/settings.ts";
import type { Workspace } from "../../platform/project/workspace.ts";

/** Runs a task's own check where the person is working, since no run is there to do it. Refuses if that fails. */
export async function requireOwnCheck(
  workspace: Workspace,
  id: string,
  command: string,
  signal: AbortSignal = new AbortController().signal,
): Promise<void> {
  const supervisor = Supervisor.start(workspace.stateDir, randomId("check"));
  const request = {
    command,
    cwd: workspace.repository.checkout,
    env: agentEnvironment(),
    signal,
    totalMs: requireSettings(workspace.root).verifyTimeout,
  };
  const result = await supervisor.runShell(request).finally(() => supervisor.close());
  if (result.status === 0) return;
  const lines = [
    `${id} is not done: its check, \`${command}\`, ${result.reason}.`,
    ...keyLines(result.output).map((line) => `  ${line}`),
  ];
  throw new CoppiceError(
    "refused",
    [...lines, `${suggestion("done", id, "--force")} finishes it all the same.`].join("\n"),
  );
}
