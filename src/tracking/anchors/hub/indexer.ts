import { join } from "node:path";
import { LIMITS } from "../../../model/limits.ts";
import { git, splitNul } from "../../../platform/git/git.ts";
import type { Database } from "../../../platform/store/database.ts";
import { recordable, type Stamp, stampOf } from "../../../platform/store/disk.ts";
import { unlessUnreadable } from "../source.ts";
import { isProgram, languageOf } from "../syntax/languages.ts";
import { readSource } from "../working-tree.ts";
import { type IndexedNode, nodesIn } from "./node.ts";
import { testWordsOf } from "./related-tests.ts";

export const HUB_MIGRATIONS = [
  `
  -- A file that cannot be parsed has a row too, so that it is not tried again.
  CREATE TABLE files (path TEXT PRIMARY KEY, stamp TEXT NOT NULL, digest TEXT NOT NULL, symbols INTEGER NOT NULL) WITHOUT ROWID;
  -- A JSON array for each file.
  CREATE TABLE nodes (path TEXT PRIMARY KEY, nodes TEXT NOT NULL);
  CREATE TABLE test_words (path TEXT PRIMARY KEY, words TEXT NOT NULL);
  `,
  // Constants became symbols, so every file is read again.
  "UPDATE files SET stamp = '', digest = ''",
];

interface Suspect {
  path: string;
  stamp: Stamp;
  /** As indexed. */
  digest: string | undefined;
}

interface IndexedFile {
  path: string;
  stamp: string;
  digest: string;
  /** Undefined when the text is as it was. */
  content?: { nodes: IndexedNode[]; testWords: string | null };
}

/** Each batch is one transaction, so an index that is cut short keeps what it had done. */
const BATCH_FILES = 250;

/** The files whose stamps differ from the index's, and those that the index should no longer have. */
export async function compareWithIndex(
  db: Database,
  root: string,
  wanted: (path: string) => boolean,
): Promise<{ suspects: Suspect[]; removed: string[] }> {
  const listed = splitNul(await git(root, ["ls-files", "--cached", "--others", "--exclude-standard", "-z"]));
  const rows = db.json<[string, string, string][]>(
    "SELECT json_group_array(json_array(path, stamp, digest)) FROM files",
  );
  const indexed = new Map(
    rows.filter(([path]) => wanted(path)).map(([path, stamp, digest]) => [path, { stamp, digest }]),
  );
  const suspects: Suspect[] = [];
  for (const path of new Set(listed)) {
    const stamp = isProgram(languageOf(path)) && wanted(path) && stampIfReadable(join(root, path));
    if (!stamp) continue;
    const known = indexed.get(path);
    if (known?.stamp !== stamp.value) suspects.push({ path, stamp, digest: known?.digest });
    indexed.delete(path);
  }
  return { suspects, removed: [...indexed.keys()] };
}

export async function updateIndex(
  db: Database,
  root: string,
  wanted: (path: string) => boolean,
): Promise<{ parsed: number; removed: number }> {
  const { suspects, removed } = await compareWithIndex(db, root, wanted);
  if (removed.length > 0) {
    db.transaction(() => {
      for (const path of removed) forget(db, path, ["files", "nodes", "test_words"]);
    });
  }
  let parsed = 0;
  for (let start = 0; start < suspects.length; start += BATCH_FILES) {
    const entries: IndexedFile[] = [];
    for (const suspect of suspects.slice(start, start + BATCH_FILES)) entries.push(await entryFor(root, suspect));
    db.transaction(() => {
      for (const entry of entries) store(db, entry);
    });
    parsed += entries.filter(({ content }) => content).length;
  }
  return { parsed, removed: removed.length };
}

async function entryFor(root: string, { path, stamp, digest }: Suspect): Promise<IndexedFile> {
  const read = stamp.size > LIMITS.parsedSourceBytes ? undefined : unlessUnreadable(() => readSource(root, path));
  // A link's target is indexed under its own name.
  const source = read?.path === path ? read : undefined;
  const entry = { path, stamp: recordable(stamp), digest: source?.digest ?? "" };
  if (entry.digest === digest) return entry;
  return {
    ...entry,
    content: { nodes: source ? await nodesIn(source) : [], testWords: source ? testWordsOf(source) : null },
  };
}

function store(db: Database, { path, stamp, digest, content }: IndexedFile): void {
  if (!content) {
    db.run("UPDATE files SET stamp = ? WHERE path = ? AND digest = ?", stamp, path, digest);
    return;
  }
  db.run("INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?)", path, stamp, digest, content.nodes.length);
  db.run("INSERT OR REPLACE INTO nodes VALUES (?, ?)", path, JSON.stringify(content.nodes));
  if (content.testWords === null) forget(db, path, ["test_words"]);
  else db.run("INSERT OR REPLACE INTO test_words VALUES (?, ?)", path, content.testWords);
}

function forget(db: Database, path: string, tables: string[]): void {
  for (const table of tables) db.run(`DELETE FROM ${table} WHERE path = ?`, path);
}

function stampIfReadable(path: string): Stamp | undefined {
  try {
    return stampOf(path);
  } catch {
    return undefined;
  }
}
