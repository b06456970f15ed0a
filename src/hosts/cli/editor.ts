import { spawnSync } from "node:child_process";
import { editFiles } from "../../app/operations/writing.ts";
import { CoppiceError } from "../../model/errors.ts";
import type { CommandContext } from "./command.ts";
import { reportChanges } from "./views/change.ts";

export async function openInEditor({ client, out }: CommandContext, ids: string[]): Promise<void> {
  if (!process.stdin.isTTY) {
    throw new CoppiceError(
      "usage",
      'An editor needs a terminal. Say what to change instead: see "coppice edit --help".',
    );
  }
  const tasks = await client.call(editFiles, { ids }, { emit: runEditor });
  reportChanges(out, "Saved", tasks);
}

/** The variable may hold flags, as in `code --wait`, so a shell reads it. The path is passed apart from it. */
function runEditor(path: string): void {
  const editor = process.env.VISUAL || process.env.EDITOR || "vi";
  const { status } = spawnSync("sh", ["-c", `${editor} "$1"`, "sh", path], { stdio: "inherit" });
  if (status !== 0) throw new CoppiceError("refused", `The editor "${editor}" failed. Set $EDITOR to the one you use.`);
}
