import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { CoppiceError, hasCode, messageOf } from "../model/errors.ts";
import { isSafeId } from "../model/ids.ts";
import { checkSize, LIMITS } from "../model/limits.ts";
import type { TaskContent } from "../model/task.ts";
import { decodeText } from "../model/text.ts";
import type { Database } from "./database.ts";
import { moveFile, recordable, replaceFile, type Stamp, stampOf } from "./disk.ts";
import {
  type FileRecord,
  fileRecord,
  forgetFile,
  indexedContent,
  indexFile,
  lastText,
  updateFileRecord,
} from "./file-index.ts";
import { matchingIds } from "./lookup.ts";
import { readMeta, writeMeta } from "./meta.ts";
import { conflictWarning, readTaskFile } from "./read-task-file.ts";

/** What the folder looked like when it was last listed. */
interface Listing {
  /** The stamp of the folder and of each one under it. */
  stamps: Record<string, string>;
  /** False when a file could have come or gone without changing those stamps. */
  certain: boolean;
  /** How many task files they held. */
  count: number;
  /** Files that are skipped because another has their id. */
  duplicates: string[];
}

/** Keeps the index true to the task files, which people, agents and git change at any time. */
export class TaskFolder {
  readonly #db: Database;
  readonly #root: string;
  /** Relative to the root, with forward slashes, as are all paths here. */
  readonly path: string;

  constructor(db: Database, root: string, path: string) {
    this.#db = db;
    this.#root = root;
    this.path = path;
  }

  get duplicates(): string[] {
    return this.#listing()?.duplicates ?? [];
  }

  /** Sees files that came, went or were replaced. It lists the folder only if its stamp has changed. */
  noticeChanges(): void {
    this.writePending();
    if (!this.#isAsListed(this.#listing())) this.rescan();
  }

  /** Also sees edits in place, which leave the folder's stamp alone. */
  noticeEdits(scope: "unfinished" | "all"): void {
    this.noticeChanges();
    this.#confirmListing();
    const files = this.#db.json<[string, string, string][]>(
      `SELECT json_group_array(json_array(id, path, stamp)) FROM files JOIN states USING (id)
       WHERE health IN ('ok', 'broken') AND (? OR status NOT IN ('done', 'cancelled'))`,
      scope === "all" ? 1 : 0,
    );
    this.#reindex(
      files.filter(([, path, stamp]) => this.#stamp(path)?.value !== stamp).map(([id, path]) => ({ id, path })),
    );
  }

  /** Sees edits in place to these tasks. Returns whether any file had to be read. */
  noticeEditsTo(ids: Iterable<string>): boolean {
    const files = [...ids].flatMap((id) => fileRecord(this.#db, id) ?? []);
    const changed = files.filter(({ path, stamp, health }) => {
      const now = this.#stamp(path);
      return health === "ok" || health === "broken" ? now?.value !== stamp : health === "missing" && now;
    });
    this.#reindex(changed);
    return changed.length > 0;
  }

  /** Lists the folder and checks every file, whatever the stamps say. */
  rescan(): void {
    this.#db.transaction(() => {
      const { listing, paths } = this.#list();
      const rows = this.#db.json<[string, string, string, string][]>(
        "SELECT json_group_array(json_array(id, path, stamp, health)) FROM files",
      );
      const changed: Pick<FileRecord, "id" | "path">[] = [];
      for (const [id, knownPath, stamp, health] of rows) {
        const path = paths.get(id);
        paths.delete(id);
        if (health === "unwritten") continue;
        if (path === undefined) {
          if (health !== "missing") this.#markMissing(id, knownPath);
        } else if (path !== knownPath || this.#stamp(path)?.value !== stamp) changed.push({ id, path });
      }
      for (const [id, path] of paths) changed.push({ id, path });
      this.#reindex(changed);
      writeMeta(this.#db, "listing", listing);
    });
  }

  /** Where this task's file is, or where a new one would go. */
  pathOf(id: string): string {
    if (!isSafeId(id))
      throw new CoppiceError("invalid_input", `"${id}" cannot be a task id: it must be a plain file name.`);
    const file = fileRecord(this.#db, id);
    return file?.path.startsWith(`${this.path}/`) ? file.path : `${this.path}/${id}.md`;
  }

  /** Writes one file and indexes it. If the transaction fails, the file is put back as it was. */
  write(id: string, text: string, content: TaskContent): void {
    this.#db.transaction(() => {
      const path = this.pathOf(id);
      const absolute = join(this.#root, path);
      const previous = this.#stamp(path) && readFileSync(absolute);
      this.#ownChange(previous ? 0 : 1, () => replaceFile(absolute, text));
      this.#db.onRollback(() => (previous ? replaceFile(absolute, previous) : rmSync(absolute)));
      indexFile(this.#db, { id, path, stamp: "", health: "ok", problem: conflictWarning(text, path) }, text, content);
    });
  }

  /** Deletes one file and forgets what it said. If the transaction fails, the file is put back. */
  remove(id: string): void {
    const path = this.pathOf(id);
    const absolute = join(this.#root, path);
    const previous = this.#stamp(path) && readFileSync(absolute);
    if (previous) {
      rmSync(absolute);
      this.#db.onRollback(() => replaceFile(absolute, previous));
    }
    forgetFile(this.#db, id);
  }

  /** A file is known by its name wherever it is in the folder, so a move that stops half-way does no harm. */
  move(destinations: Pick<FileRecord, "id" | "path">[]): void {
    for (const { id, path } of destinations) moveFile(join(this.#root, this.pathOf(id)), join(this.#root, path));
    this.rescan();
  }

  /**
   * Writes the files that an import has committed to the index. Until it has, they are served from there,
   * so an import that is killed half-way is whole all the same, and the next command finishes it.
   */
  writePending(onWritten?: (count: number) => void): void {
    const next = `SELECT id, path, text FROM files INDEXED BY files_unwell JOIN texts USING (n)
                  WHERE (health <> 'ok' OR problem IS NOT NULL) AND health = 'unwritten' LIMIT ?`;
    for (let written = 0; this.#db.get(next, 1); onWritten?.(written)) {
      this.#db.transaction(() => {
        const files = this.#db.all<{ id: string; path: string; text: string }>(next, 2000);
        this.#ownChange(files.filter(({ path }) => !this.#stamp(path)).length, () => {
          for (const { path, text } of files) replaceFile(join(this.#root, path), text, { flush: false });
        });
        for (const { id, path, text } of files) {
          const stamp = recordable(this.#stamp(path));
          updateFileRecord(this.#db, { id, path, stamp, health: "ok", problem: conflictWarning(text, path) });
        }
        written += files.length;
      });
    }
  }

  /** Our own write changes the folder's stamp, but is no reason for the next command to list it. */
  #ownChange(added: number, change: () => void): void {
    const listing = this.#listing();
    const wasCurrent = this.#isAsListed(listing);
    change();
    if (!listing || !wasCurrent) return;
    const stamps = Object.fromEntries(
      Object.keys(listing.stamps).map((path) => [path, this.#stamp(path)?.value ?? ""]),
    );
    writeMeta(this.#db, "listing", { ...listing, stamps, certain: false, count: listing.count + added });
  }

  /** Someone may have added a file at the same moment as we did. Counting the names is enough to tell. */
  #confirmListing(): void {
    if (this.#listing()?.certain) return;
    this.#db.transaction(() => {
      const { listing } = this.#list();
      const recorded = this.#listing();
      if (listing.count === recorded?.count && this.#isAsListed(recorded)) writeMeta(this.#db, "listing", listing);
      else this.rescan();
    });
  }

  #listing(): Listing | null {
    return readMeta<Listing>(this.#db, "listing");
  }

  #isAsListed(listing: Listing | null): boolean {
    if (!listing || !(this.path in listing.stamps)) return false;
    return Object.entries(listing.stamps).every(([path, stamp]) => (this.#stamp(path)?.value ?? "") === stamp);
  }

  #list(): { listing: Listing; paths: Map<string, string> } {
    const listing: Listing = { stamps: {}, certain: true, count: 0, duplicates: [] };
    const paths = new Map<string, string>();
    const folders = [this.path];
    for (const folder of folders) {
      const stamp = this.#stamp(folder);
      listing.stamps[folder] = stamp?.value ?? "";
      if (!stamp) continue;
      listing.certain &&= stamp.settled;
      for (const entry of readdirSync(join(this.#root, folder), { withFileTypes: true })) {
        const path = `${folder}/${entry.name}`;
        const id = entry.isFile() && /^(?!readme\.md$)([^.].*)\.md$/i.exec(entry.name)?.[1];
        if (entry.isDirectory() && !entry.name.startsWith(".")) folders.push(path);
        if (!id) continue;
        listing.count++;
        if (paths.has(id)) listing.duplicates.push(path);
        else paths.set(id, path);
      }
    }
    return { listing, paths };
  }

  #reindex(files: Pick<FileRecord, "id" | "path">[]): void {
    if (files.length === 0) return;
    this.#db.transaction(() => {
      const parsed = files.flatMap(({ id, path }) => this.#read(id, path) ?? []);
      // Only now are all the ids known that a link may be short for.
      for (const { file, text, content } of parsed) {
        const parent = content.parent && this.#fullId(content.parent);
        const dependsOn = content.dependsOn.map((id) => this.#fullId(id));
        if (parent === content.parent && dependsOn.every((id, index) => id === content.dependsOn[index])) continue;
        indexFile(this.#db, file, text, { ...content, parent, dependsOn });
      }
    });
  }

  /** Indexes one file, and returns what it says if that has changed. */
  #read(id: string, path: string): { file: FileRecord; text: string; content: TaskContent } | undefined {
    const stamp = this.#stamp(path);
    if (!stamp) return void this.#markMissing(id, path);
    try {
      checkSize(path, stamp.size, LIMITS.taskFileBytes);
      const text = decodeText(readFileSync(join(this.#root, path)), path, { keepBom: true });
      const file = { id, path, stamp: recordable(stamp), health: "ok", problem: conflictWarning(text, path) } as const;
      const known = lastText(this.#db, id);
      if (known && text === known) return void updateFileRecord(this.#db, file);

      const content = readTaskFile(text, path, indexedContent(this.#db, id)?.createdAt ?? Math.floor(stamp.modifiedAt));
      indexFile(this.#db, file, text, content);
      if (known)
        this.#db.run(
          "UPDATE states SET updated_at = max(updated_at, ?) WHERE id = ?",
          Math.floor(stamp.modifiedAt),
          id,
        );
      return { file, text, content };
    } catch (error) {
      if (!hasCode(error, "invalid_input", "limit_exceeded", "EACCES", "ENOENT")) throw error;
      updateFileRecord(this.#db, { id, path, stamp: recordable(stamp), health: "broken", problem: messageOf(error) });
      return undefined;
    }
  }

  #markMissing(id: string, path: string): void {
    updateFileRecord(this.#db, { id, path, stamp: "", health: "missing", problem: null });
  }

  #fullId(reference: string): string {
    const [only, another] = matchingIds(this.#db, reference);
    return only !== undefined && another === undefined ? only : reference;
  }

  #stamp(path: string): Stamp | undefined {
    return stampOf(`${this.#root}/${path}`);
  }
}
