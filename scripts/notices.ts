import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

/** The package that has these grammars built ships neither their credits nor their licences. Both are MIT. */
const GRAMMARS = [
  { repository: "UserNobody14/tree-sitter-dart", copyright: "2020-2023 UserNobody14 and others" },
  { repository: "alex-pinkus/tree-sitter-swift", copyright: "2021 alex-pinkus" },
];

/** The licence of every package that one of these paths is in. */
export function licenceNotices(inputs: string[]): string {
  const folders = inputs.flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []);
  return [...[...new Set(folders)].sort().map(packageNotice), ...GRAMMARS.map(grammarNotice)].join("\n\n");
}

function packageNotice(folder: string): string {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
  if (!file) throw new Error(`${name} has no licence file to ship with it.`);
  return `== ${name} ${version} (${license}) ==\n\n${readFileSync(join(folder, file), "utf8")}`;
}

/** Our own licence has the same terms. */
function grammarNotice({ repository, copyright }: (typeof GRAMMARS)[number]): string {
  const text = readFileSync("LICENSE", "utf8").replace(/^Copyright .*/m, `Copyright (c) ${copyright}`);
  return `== https://github.com/${repository} (MIT) ==\n\n${text}`;
}
