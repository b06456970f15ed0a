import { existsSync, readdirSync, readFileSync, realpathSync, rmdirSync, rmSync, statSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { isInstalled } from "../../agents/installed.ts";
import { COPPICE_COMMAND } from "../../agents/tool-server.ts";
import { decodeText } from "../../model/text.ts";
import { replaceFile } from "../../store/disk.ts";
import { type CommandLine, HOSTS, type HostName } from "./hosts.ts";

/** A text is empty when there is no file. */
export interface FileChange {
  path: string;
  before: string;
  after: string;
}

const BOM = /^\ufeff?/;

/** Works out every change before any is made, so that one file which cannot be read leaves all as they were. */
export function planSetup(checkout: string, host: HostName, direction: "add" | "remove"): FileChange[] {
  return HOSTS[host].files(coppiceCommand(), checkout).flatMap((edit) => {
    const { path } = edit;
    const file = join(checkout, path);
    const before = existsSync(file) ? decodeText(readFileSync(file), path, { keepBom: true }) : "";
    const text = edit[direction](before.replace(BOM, ""));
    const after = text && `${BOM.exec(before)?.[0]}${text}`;
    return after === before ? [] : [{ path, before, after }];
  });
}

export function applySetup(checkout: string, changes: FileChange[]): void {
  for (const { path, after } of changes) {
    const file = join(checkout, path);
    if (after === "") removeWithFolders(file, checkout);
    else if (!existsSync(file)) replaceFile(file, after);
    // Such files are often links into a repository of settings, and private because they hold keys.
    else replaceFile(realpathSync(file), after, { mode: statSync(file).mode });
  }
}

/** The bare name if it will still be on PATH tomorrow, which it is not when only `npx` or `npm run` put it there. */
export function coppiceCommand(): CommandLine {
  const lasting = (process.env.PATH ?? "").split(delimiter).filter((folder) => !folder.includes("node_modules"));
  return isInstalled("coppice", { PATH: lasting.join(delimiter) }) ? ["coppice"] : COPPICE_COMMAND;
}

function removeWithFolders(file: string, checkout: string): void {
  rmSync(file);
  const isEmptyFolder = (path: string) => realpathSync(path) === path && readdirSync(path).length === 0;
  for (let folder = dirname(file); folder !== checkout && isEmptyFolder(folder); folder = dirname(folder)) {
    rmdirSync(folder);
  }
}
