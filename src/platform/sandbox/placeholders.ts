import { lstatSync, mkdirSync, readdirSync, readFileSync, rmdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";

// Only what exists can be made read-only. So while a session can write a checkout, the places from which agents and editors load
// settings, hooks and servers are taken by empty ones.

const FOLDERS = [".claude", ".codex", ".gemini", ".opencode", ".vscode", ".idea", ".cursor", ".zed", ".husky"];
/** The odd spacing tells them from the user's own. */
const FILES: { name: string; text: string; beside?: RegExp }[] = [
  { name: ".mcp.json", text: '{  "mcpServers": {}  }\n' },
  ...["opencode.json", "opencode.jsonc"].map((name) => ({
    name,
    text: '{  "$schema": "https://opencode.ai/config.json"  }\n',
  })),
  { name: "lefthook-local.yml", text: "{  }\n", beside: /^\.?lefthook\./ },
];

export const PROJECT_SETTINGS = [...FOLDERS, ...FILES.map(({ name }) => name)];

export function addPlaceholders(checkout: string): void {
  const isFree = (name: string) => !lstatSync(join(checkout, name), { throwIfNoEntry: false });
  for (const name of FOLDERS.filter(isFree)) mkdirSync(join(checkout, name), { recursive: true });
  const present = readdirSync(checkout);
  for (const { name, text, beside = /./ } of FILES)
    if (isFree(name) && present.some((each) => beside.test(each))) writeFileSync(join(checkout, name), text);
}

/** Call only when no session is at work there. What the user has put to use meanwhile stays. */
export function removePlaceholders(checkout: string): void {
  const statOf = (path: string) => lstatSync(path, { throwIfNoEntry: false });
  for (const path of FOLDERS.map((name) => join(checkout, name)))
    if (statOf(path)?.isDirectory() && readdirSync(path).length === 0) rmdirSync(path);
  for (const { name, text } of FILES) {
    const path = join(checkout, name);
    if (statOf(path)?.isFile() && readFileSync(path, "utf8") === text) rmSync(path);
  }
}
