import { CoppiceError } from "../../model/errors.ts";
import { randomId } from "../../model/ids.ts";
import { keyLines } from "../../model/key-lines.ts";
import { suggestion } from "../../model/text.ts";
import { Supervisor } from "../../platform/process/supervisor.ts";
import { requireSettings } from "../../platform/project/settings.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { requireSandbox } from "../../platform/sandbox/availability.ts";
import { Sandbox } from "../../platform/sandbox/sandbox.ts";
import { checkoutPlace } from "../../platform/worktrees/checkout-place.ts";
import { holdNewObeyedPaths, noteObeyedPaths } from "../../platform/worktrees/obeyed.ts";

/** Runs a task's own check where the person is working, since no run is there to do it. Refuses if that fails. */
export async function requireOwnCheck(
  workspace: Workspace,
  id: string,
  command: string,
  signal: AbortSignal = new AbortController().signal,
): Promise<void> {
  const settings = requireSettings(workspace.root);
  // An agent may have written the command, and the code that it runs.
  await requireSandbox(settings);
  const place = await checkoutPlace(workspace, settings, workspace.repository.checkout);
  const supervisor = Supervisor.start(workspace.stateDir, randomId("check"));
  const sandbox = new Sandbox({ ...workspace, settings, supervisor, warn() {} });
  if (sandbox.isOn) await noteObeyedPaths(workspace, supervisor.id, place.folder);
  const request = {
    ...{ command, cwd: place.folder, signal, totalMs: settings.verifyTimeout },
    env: sandbox.environment({}),
    enclose: sandbox.enclose(place),
  };
  const result = await supervisor.runShell(request).finally(() => supervisor.close());
  const held = await holdNewObeyedPaths(workspace, supervisor.id);
  if (held) workspace.warn(held);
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
