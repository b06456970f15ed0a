import { parse as parseJson } from "jsonc-parser";
import { parse as parseToml } from "smol-toml";

export type SettingsTable = Record<string, unknown>;

export function asTable(value: unknown): SettingsTable {
  return typeof value === "object" && value !== null ? (value as SettingsTable) : {};
}

export function jsonOf(text = ""): SettingsTable {
  return tolerantly(() => parseJson(text));
}

export function tomlOf(text = ""): SettingsTable {
  return tolerantly(() => parseToml(text));
}

/** Each value under `section.key`, with its continuation lines. */
export function iniOf(text = ""): Record<string, string> {
  const values: Record<string, string> = {};
  let section = "";
  let key = "";
  for (const line of text.split("\n")) {
    if (/^\s*([#;]|$)/.test(line)) continue;
    const [, header, name, value = ""] = /^\s*\[(.*)\]|^\s*([\w.-]+)\s*[=:](.*)/.exec(line) ?? [];
    if (key && /^\s/.test(line)) values[key] += `\n${line.trim()}`;
    else if (header !== undefined) [section, key] = [header, ""];
    else if (name) {
      key = `${section}.${name}`;
      values[key] = value.trim();
    }
  }
  return values;
}

/** A file that cannot be parsed has no settings, which shows as a change to those that it had. */
function tolerantly(parse: () => unknown): SettingsTable {
  try {
    return asTable(parse());
  } catch {
    return {};
  }
}

/** Python's tools share these files, each with sections of its own. */
export function isPythonManifest(path: string): boolean {
  return /(^|\/)(pyproject\.toml|setup\.cfg|tox\.ini)$/.test(path);
}

/** The text of each section, with its header. Joined, they are the file again. */
export function sectionTexts(text: string): string[] {
  return text.split(/^(?=\[)/m);
}
