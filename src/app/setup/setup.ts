import { lstatSync, readdirSync, readFileSync, realpathSync, rmdirSync, rmSync, statSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { CoppiceError, hasCode, messageOf } from "../../model/errors.ts";
import { decodeText } from "../../model/text.ts";
import { COPPICE_COMMAND } from "../../platform/agents/tool-server.ts";
import { isInstalled } from "../../platform/process/installed.ts";
import { replaceFile } from "../../platform/store/disk.ts";
import { type CommandLine, HOSTS, type HostName } from "./hosts.ts";

/** A text is undefined when there is no file. */
export interface FileChange {
  path: string;
  before: string | undefined;
  after: string | undefined;
}

const BOM = /^\ufeff?/;

/** Works out every change before any is made, so that one file which cannot be read leaves all as they were. */
export function planSetup(checkout: string, host: HostName, direction: "add" | "remove"): FileChange[] {
  return HOSTS[host].files(coppiceCommand(), checkout).flatMap((edit) => {
    const { path, isBare = (text) => text.trim() === "" } = edit;
    const before = readIfThere(checkout, path);
    const old = (before ?? "").replace(BOM, "");
    const text = edit[direction](old);
    if (text === old) return [];
    // Deleting a link would leave Coppice's entries in the file that it leads to.
    const isDeleted = direction === "remove" && isBare(text) && !lstatSync(join(checkout, path)).isSymbolicLink();
    return [{ path, before, after: isDeleted ? undefined : `${BOM.exec(before ?? "")?.[0]}${text}` }];
  });
}

export function applySetup(checkout: string, changes: FileChange[]): void {
  for (const { path, before, after } of changes) {
    const file = join(checkout, path);
    if (after === undefined) removeWithFolders(file, checkout);
    else if (before === undefined) replaceFile(file, after);
    // Such files are often links into a repository of settings, and private because they hold keys.
    else replaceFile(realpathSync(file), after, { mode: statSync(file).mode });
  }
}

/** The bare name if it will still be on PATH tomorrow, which it is not when only `npx` or `npm run` put it there. */
export function coppiceCommand(): CommandLine {
  const lasting = (process.env.PATH ?? "").split(delimiter).filter((folder) => !folder.includes("node_modules"));
  return isInstalled("coppice", { PATH: lasting.join(delimiter) }) ? ["coppice"] : COPPICE_COMMAND;
}

function readIfThere(checkout: string, path: string): string | undefined {
  try {
    return decodeText(readFileSync(join(checkout, path)), path, { keepBom: true });
  } catch (error) {
    if (hasCode(error, "ENOENT")) return undefined;
    if (error instanceof CoppiceError) throw error;
    const fault = hasCode(error, "ENOTDIR") ? "a file is where its folder should be" : messageOf(error);
    throw new CoppiceError(
      "invalid_input",
      `Cannot read ${path} (${fault}). Nothing was changed; correct it and try again.`,
    );
  }
}

function removeWithFolders(file: string, checkout: string): void {
  rmSync(file);
  const isEmptyFolder = (path: string) => realpathSync(path) === path && readdirSync(path).length === 0;
  for (let folder = dirname(file); folder !== checkout && isEmptyFolder(folder); folder = dirname(folder)) {
    rmdirSync(folder);
  }
}
