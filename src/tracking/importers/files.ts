import { readdirSync, type Stats, statSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { CoppiceError, hasCode, messageOf } from "../../model/errors.ts";
import { checkSize, LIMITS } from "../../model/limits.ts";
import { decodeText, isWithin } from "../../model/text.ts";
import { realPathOf } from "../../platform/sandbox/access.ts";
import { readBounded } from "../../platform/store/read-bounded.ts";
import type { SourceFile } from "./item.ts";

/** A file or folder to import from. It is only ever read. */
export class ImportPath {
  readonly absolute: string;
  /** As the user typed it. */
  readonly name: string;

  readonly #within: string | undefined;

  /** With `within`, nothing outside that folder is read, wherever a link leads. */
  constructor(cwd: string, name: string, within?: string) {
    this.#within = within;
    this.absolute = resolve(cwd, name);
    this.name = name;
  }

  /** A pipe or device counts. */
  get isFile(): boolean {
    const stats = this.#stats();
    return stats !== undefined && !stats.isDirectory();
  }

  get isFolder(): boolean {
    return this.#stats()?.isDirectory() ?? false;
  }

  /** The entry at this path below it, in any letter case. */
  find(path: string): ImportPath | undefined {
    const [first = "", ...rest] = path.split("/");
    const entry = this.entries().find((name) => name.toLowerCase() === first);
    const found = entry === undefined ? undefined : this.below(entry);
    return rest.length > 0 ? found?.find(rest.join("/")) : found;
  }

  entries(): string[] {
    return this.isFolder ? this.#explained(() => readdirSync(this.absolute)).sort() : [];
  }

  /** The file itself, or the folder's Markdown files at any depth that `wanted` accepts. */
  read(wanted: (path: string) => boolean = () => true): SourceFile[] {
    const files = this.isFolder ? this.markdownPaths().filter(wanted) : undefined;
    const places = files?.map((path) => [path, this.below(path)] as const) ?? [[basename(this.absolute), this]];
    const bytes = places.reduce((sum, [, place]) => sum + (place.#stats()?.size ?? 0), 0);
    checkSize(this.name, bytes, LIMITS.importBytes);
    let used = 0;
    return places.map(([path, place]) => {
      const content = place.#explained(() => readBounded(place.absolute, this.name, LIMITS.importBytes, used));
      used += content.length;
      return { name: place.name, path, text: place.#text(content) };
    });
  }

  markdownPaths(): string[] {
    const paths: string[] = [];
    const folders = [""];
    for (const folder of folders) {
      for (const entry of this.#explained(() => readdirSync(join(this.absolute, folder), { withFileTypes: true }))) {
        if (entry.name.startsWith(".") || entry.name === "node_modules") continue;
        if (entry.isDirectory()) folders.push(`${folder}${entry.name}/`);
        else if (/^(?!readme\.md$).*\.md$/i.test(entry.name)) paths.push(folder + entry.name);
      }
    }
    return paths.sort();
  }

  below(path: string): ImportPath {
    return Object.assign(new ImportPath(this.absolute, path, this.#within), { name: join(this.name, path) });
  }

  #text(bytes: Buffer): string {
    // PowerShell's ">" and Excel's "Unicode text" write UTF-16, and say so in their first two bytes.
    const encoding = { fffe: "utf-16le", feff: "utf-16be" }[bytes.toString("hex", 0, 2)];
    const text = encoding ? new TextDecoder(encoding).decode(bytes) : decodeText(bytes, this.name);
    if (text.includes("\0")) {
      const line = text.slice(0, text.indexOf("\0")).split("\n").length;
      throw new CoppiceError("invalid_input", `${this.name} is not UTF-8 text: line ${line} has a NUL character.`);
    }
    return text.replace(/\r+\n|\r/g, "\n");
  }

  #stats(): Stats | undefined {
    return this.#explained(() => {
      try {
        return statSync(this.absolute);
      } catch (error) {
        if (hasCode(error, "ENOENT", "ENOTDIR")) return undefined;
        throw error;
      }
    });
  }

  #explained<T>(call: () => T): T {
    if (this.#within && !isWithin(realPathOf(this.absolute), [this.#within]))
      throw new CoppiceError("refused", `${this.name} is outside the folder that you work in.`);
    try {
      return call();
    } catch (cause) {
      if (cause instanceof CoppiceError) throw cause;
      throw new CoppiceError("invalid_input", `Cannot read ${this.name} (${messageOf(cause)}).`, { cause });
    }
  }
}
