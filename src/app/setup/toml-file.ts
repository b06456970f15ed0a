import { isDeepStrictEqual } from "node:util";
import { parse, stringify, TomlError } from "smol-toml";
import { CoppiceError } from "../../model/errors.ts";
import type { FileEdit } from "./edit.ts";

const OUR_HEADER = /^\s*\[\s*mcp_servers\s*\.\s*"?coppice"?\s*[\].]/;
const TABLE_START = /^(?=[ \t]*\[)/m;
const ASSIGNMENT = /^([ \t]*(\w+)[ \t]*=[ \t]*)(?:"(?:\\.|[^"\\])*"|'[^']*'|\[[^\]]*\])/gm;

/** Codex's table for the server. It is added and taken out as text, since a parser would lose the user's comments. */
export function codexServerTable(path: string, fields: Record<string, unknown>): FileEdit {
  function read(text: string): { ours: object | undefined; rest: object } {
    try {
      const { mcp_servers, ...settings } = structuredClone(parse(text));
      const { coppice, ...servers } = Object(mcp_servers);
      return { ours: coppice, rest: { settings, servers } };
    } catch (error) {
      if (!(error instanceof TomlError)) throw error;
      throw new CoppiceError(
        "invalid_input",
        `${path} is not TOML at line ${error.line}. Nothing was changed; correct it and try again.`,
      );
    }
  }

  function withTable(text: string, table: object | undefined): string {
    const { ours, rest } = read(text);
    if (isDeepStrictEqual(ours, table)) return text;
    const eol = text.includes("\r\n") ? "\r\n" : "\n";
    const kept = withoutOurTables(text);
    const added = table ? stringify({ mcp_servers: { coppice: table } }).replaceAll("\n", eol) : "";
    const changed = [added ? kept.replace(/(?<=.)$/, eol) : kept, added].filter(Boolean).join(eol);
    const isRight = (candidate: string) => {
      try {
        return isDeepStrictEqual(read(candidate), { ours: table, rest });
      } catch {
        // Tables that are written inline cannot be added to.
        return false;
      }
    };
    const right = [withValues(text, fields), changed].find(isRight);
    if (right !== undefined) return right;
    throw new CoppiceError("refused", `Write each server in ${path} as a table, [mcp_servers.NAME], and try again.`);
  }

  return {
    path,
    add: (text) => withTable(text, { ...read(text).ours, ...fields }),
    remove: (text) => withTable(text, undefined),
  };
}

/** Rewrites the strings and lists that our table has under these keys, so that its place and its comments stay. */
function withValues(text: string, fields: Record<string, unknown>): string {
  const rewrite = (table: string) =>
    table.replace(ASSIGNMENT, (whole, start, key) =>
      Object.hasOwn(fields, key) ? `${start}${JSON.stringify(fields[key])}` : whole,
    );
  return text
    .split(TABLE_START)
    .map((table) => (OUR_HEADER.exec(table)?.[0].endsWith("]") ? rewrite(table) : table))
    .join("");
}

/** Comments at the end of a table are about the next one, and stay. */
function withoutOurTables(text: string): string {
  return text.split(TABLE_START).reduce((kept, table) => {
    if (!OUR_HEADER.test(table)) return kept + table;
    const lines = table.split(/(?<=\n)/);
    const trailing = lines.slice(lines.findLastIndex((line) => !/^\s*(#|$)/.test(line)) + 1);
    return kept === "" ? trailing.join("").trimStart() : kept.replace(/(?<=\n)\r?\n$/, "") + trailing.join("");
  }, "");
}
