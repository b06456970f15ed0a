import { expect, test } from "vitest";
import { codexServerTable } from "./toml-file.ts";

const edit = codexServerTable("config.toml", { command: "coppice", args: ["mcp"] });
const OTHER = '# About mine\n[mcp_servers.mine]\ncommand = "x"\n';
const withOurs = (command, args) =>
  `[mcp_servers.coppice]\n# Why\ncommand = ${command}\nargs = ${args} # How\ncwd = "."\n\n${OTHER}`;

test("a new command is written where the old one was, among its comments", () => {
  expect(edit.add(withOurs("'npx'", '[\n  "coppice",\n  "mcp",\n]'))).toBe(withOurs('"coppice"', '["mcp"]'));
});

test("removing the first table leaves no gap at the top", () => {
  expect(edit.remove(withOurs('"coppice"', '["mcp"]'))).toBe(OTHER);
});
