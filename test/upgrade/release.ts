import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const CHECKOUT = join(import.meta.dirname, "../..");

/** Builds the last release from this repository's history, unless that has been done, and returns its command's path. */
export function buildLastRelease(): string {
  const commit = readFileSync(join(import.meta.dirname, "last-release"), "utf8").trim();
  const folder = join(CHECKOUT, ".cache", `release-${commit.slice(0, 7)}`);
  const exec = (program: string, ...args: string[]) => execFileSync(program, args, { cwd: folder, stdio: "pipe" });
  if (!existsSync(join(folder, "built"))) {
    rmSync(folder, { recursive: true, force: true });
    mkdirSync(folder, { recursive: true });
    exec("git", "-C", CHECKOUT, "archive", `--output=${join(folder, "source.tar")}`, commit);
    exec("tar", "-xf", "source.tar");
    exec("npm", "ci", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund", "--prefer-offline");
    exec("npm", "run", "build");
    writeFileSync(join(folder, "built"), "");
  }
  return join(folder, "dist/cli.cjs");
}
