import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { CoppiceError } from "../../model/errors.ts";
import { editByHand } from "../../tracking/tasks/edit.ts";
import type { Context } from "./command.ts";
import { reportChanges } from "./views/change.ts";

export function openInEditor({ workspace, out }: Context, ids: string[]): void {
  if (!process.stdin.isTTY) {
    throw new CoppiceError(
      "usage",
      'An editor needs a terminal. Say what to change instead: see "coppice edit --help".',
    );
  }
  const tasks = ids.map((id) => editByHand(workspace, id, (path) => runEditor(join(workspace.root, path))));
  reportChanges(out, "Saved", tasks);
}

/** The variable may hold flags, as in `code --wait`, so a shell reads it. The path is passed apart from it. */
function runEditor(path: string): void {
  const editor = process.env.VISUAL || process.env.EDITOR || "vi";
  const { status } = spawnSync("sh", ["-c", `${editor} "$1"`, "sh", path], { stdio: "inherit" });
  if (status !== 0) throw new CoppiceError("refused", `The editor "${editor}" failed. Set $EDITOR to the one you use.`);
}
