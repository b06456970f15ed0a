import { rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { CoppiceError } from "../../model/errors.ts";
import { isSafeId } from "../../model/ids.ts";
import type { TaskContent } from "../../model/task.ts";
import type { Database } from "./database.ts";
import { hasStamp, moveFile, recordable, replaceFile, type Stamp, stampOf, undoableChange } from "./disk.ts";
import { eachRecordedStamp, fileRecord, forgetFile, indexFile, lastText, updateFileRecord } from "./file-index.ts";
import { currentStamps, idOfFile, type Listing, listFolder } from "./listing.ts";
import { readMeta, writeMeta } from "./meta.ts";
import { fileWarning } from "./read-task-file.ts";
import { type FilePlace, reindex } from "./reindex.ts";
import { forgetUnusedState } from "./state.ts";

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

  /** The stamp of the folder and of each one under it, when they were last listed. Empty for one that is absent. */
  get folderStamps(): Record<string, string> {
    return this.#listing()?.stamps ?? {};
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
    const changed: FilePlace[] = [];
    eachRecordedStamp(this.#db, scope, (path, stamp) => {
      if (!hasStamp(`${this.#root}/${path}`, stamp)) changed.push({ id: idOfFile(basename(path)) ?? path, path });
    });
    reindex(this.#db, this.#root, changed);
  }

  /** Sees edits in place to these tasks. Returns whether any file had to be read. */
  noticeEditsTo(ids: Iterable<string>): boolean {
    const files = [...ids].flatMap((id) => fileRecord(this.#db, id) ?? []);
    const changed = files.filter(({ path, stamp, health }) => {
      const now = this.#stamp(path);
      return health === "ok" || health === "broken" ? now?.value !== stamp : health === "missing" && now;
    });
    reindex(this.#db, this.#root, changed);
    return changed.length > 0;
  }

  /** Lists the folder and checks every file, whatever the stamps say. */
  rescan(): void {
    this.#db.transaction(() => {
      const { listing, paths } = listFolder(this.#root, this.path);
      const rows = this.#db.json<[string, string, string, string][]>(
        "SELECT json_group_array(json_array(id, path, stamp, health)) FROM files",
      );
      const changed: FilePlace[] = [];
      for (const [id, knownPath, stamp, health] of rows) {
        const path = paths.get(id);
        paths.delete(id);
        if (health === "unwritten") continue;
        if (path === undefined) {
          // A file that could never be read was never a task, so there is nothing to keep or restore.
          if (health === "broken" && lastText(this.#db, id) === "") {
            forgetFile(this.#db, id);
            forgetUnusedState(this.#db, id);
          } else if (health !== "missing")
            updateFileRecord(this.#db, { id, path: knownPath, stamp: "", health: "missing", problem: null });
        } else if (path !== knownPath || this.#stamp(path)?.value !== stamp) changed.push({ id, path });
      }
      for (const [id, path] of paths) changed.push({ id, path });
      reindex(this.#db, this.#root, changed);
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
      this.#db.tie(undoableChange(absolute, dirname(this.#db.path)));
      this.#ownChange(this.#stamp(path) ? 0 : 1, () => replaceFile(absolute, text));
      indexFile(this.#db, { id, path, stamp: "", health: "ok", problem: fileWarning(text, path) }, text, content);
    });
  }

  /** Deletes one file and forgets what it said. If the transaction fails, the file is put back. */
  remove(id: string): void {
    const absolute = join(this.#root, this.pathOf(id));
    this.#db.tie(undoableChange(absolute, dirname(this.#db.path)));
    rmSync(absolute, { force: true });
    forgetFile(this.#db, id);
  }

  /** A file is known by its name wherever it is in the folder, so a move that stops half-way does no harm. */
  move(destinations: FilePlace[]): void {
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
          updateFileRecord(this.#db, { id, path, stamp, health: "ok", problem: fileWarning(text, path) });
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
    const stamps = currentStamps(this.#root, listing);
    writeMeta(this.#db, "listing", { ...listing, stamps, certain: false, count: listing.count + added });
  }

  /** Someone may have added a file at the same moment as we did. Counting the names is enough to tell. */
  #confirmListing(): void {
    if (this.#listing()?.certain) return;
    this.#db.transaction(() => {
      const { listing } = listFolder(this.#root, this.path);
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
    return Object.entries(currentStamps(this.#root, listing)).every(([path, stamp]) => listing.stamps[path] === stamp);
  }

  #stamp(path: string): Stamp | undefined {
    return stampOf(`${this.#root}/${path}`);
  }
}
