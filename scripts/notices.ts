import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

/** The licence of every package that one of these paths is in. */
export function licenceNotices(inputs: string[]): string {
  const folders = inputs.flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []);
  return [...new Set(folders)].sort().map(notice).join("\n\n");
}

function notice(folder: string): string {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
  return `== ${name} ${version} (${license}) ==\n\n${file ? readFileSync(join(folder, file), "utf8") : ""}`;
}
