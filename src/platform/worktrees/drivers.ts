import { existsSync, writeFileSync } from "node:fs";
import { join, normalize } from "node:path";
import { shellWords } from "../../model/text.ts";
import { parseSettings, renderSettings, type Setting } from "../git/config.ts";
import { tryGit } from "../git/git.ts";
import { overridesOf } from "../git/trusted-git-dir.ts";
import type { Enclose, Launch } from "../process/enclosure.ts";
import type { Checkout } from "./checkout.ts";

// Coppice's own git runs outside the sandbox, and starts the user's drivers in the worktree. One that is a script in the
// repository, or that loads packages from where it runs, would be the agent's code.

export const DRIVER = /^(filter\..+\.(clean|smudge|process)|merge\..+\.driver|diff\..+\.(textconv|command))$/;
/** They run none of the project's code, and need to be where its files are. */
const SELF_CONTAINED = /^"?(\/\S*\/)?git[- ](lfs|crypt)\b/;
const PLACEHOLDERS = [..."OABLP"];

export async function readDrivers(root: string): Promise<Setting[]> {
  return parseSettings((await tryGit(root, ["config", "-z", "--get-regexp", DRIVER.source])).stdout);
}

/** Has filters, which read and write only their own streams, run in the user's checkout. */
export function runFiltersIn(folder: string, checkout: Checkout, drivers: Setting[]): void {
  const moved = drivers
    .filter(([key, command]) => key.startsWith("filter.") && command !== "" && !SELF_CONTAINED.test(command))
    .map(([key, command]): Setting => [key, `cd ${shellWords(folder).replaceAll("%", "%%")} && ${command}`]);
  if (moved.length > 0) writeFileSync(overridesOf(checkout.gitDir), renderSettings(moved));
}

/** Gives `merge` the flags with which git runs merge drivers in the sandbox. */
export async function confiningMergeDrivers<T>(
  {
    drivers,
    enclose,
    env,
    records,
  }: { drivers: Setting[]; enclose: Enclose | undefined; env: Launch["env"]; records: string },
  merge: (flags: string[]) => Promise<T>,
): Promise<T> {
  const merging = drivers.filter(([key]) => key.startsWith("merge."));
  if (!enclose || merging.length === 0) return merge([]);
  const enclosure = await enclose({ command: ["/bin/sh", "-c", 'eval "$MERGE_DRIVER"'], env });
  const given = ["DRIVER", ...PLACEHOLDERS].map((name, index) => `MERGE_${name}="$${index + 1}"`).join(" ");
  const variables = Object.entries(enclosure.env).map(([name, value]) => `${name}=${value}`);
  const script = join(records, "merge-driver");
  writeFileSync(script, `exec env -i ${shellWords(...variables)} ${given} ${shellWords(...enclosure.command)}\n`, {
    mode: 0o600,
  });
  const flags = merging.flatMap(([key, command]) => {
    const inner = command.replace(/%([OABLPSXY%])/g, (_, letter) => (letter === "%" ? "%" : `"$MERGE_${letter}"`));
    return [
      "-c",
      `${key}=${shellWords("sh", script, inner).replaceAll("%", "%%")} ${PLACEHOLDERS.map((each) => `%${each}`).join(" ")}`,
    ];
  });
  return merge(flags).finally(enclosure.close);
}

/** The files of the user's checkout that their drivers name. Their own git runs those, so a person must see any change. */
export function scriptsOfDrivers(root: string, drivers: Setting[]): string[] {
  return drivers.flatMap(([, command]) => filesNamedBy(root, command));
}

/** From the top of the checkout. */
export function filesNamedBy(root: string, command: string): string[] {
  const words = command.replaceAll(`${root}/`, "").match(/(?<![\w./-])[\w.-]+[./][\w./-]+/g) ?? [];
  return [...new Set(words.map((word) => normalize(word)))].filter(
    (path) => !path.startsWith("..") && existsSync(join(root, path)),
  );
}
