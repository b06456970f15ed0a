import { createHash } from "node:crypto";
import * as z from "zod/mini";
import { CoppiceError } from "../../model/errors.ts";
import { STATE_BRANCH } from "../../model/state-branch.ts";
import { STATUSES } from "../../model/task.ts";
import { commitFiles, filesIn } from "../../platform/git/plumbing.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import type { StateRecord } from "../../platform/store/records.ts";

export const STATE_REF = `refs/heads/${STATE_BRANCH}`;

const VERSION = 1;
const VERSION_FILE = "version";

const status = z.enum(STATUSES);
const time = z.int().check(z.gte(-8.64e15), z.lte(8.64e15));
/** Short enough that it is still a date when added to the present. */
const duration = z.int().check(z.lte(8e15));
const text = z.nullable(z.string());
const RECORD: z.ZodMiniType<StateRecord> = z.object({
  id: z.string(),
  state: z.object({
    status,
    assignee: text,
    leaseUntil: z.nullable(time),
    resolution: text,
    updatedAt: time,
    leaseLeftMs: z.optional(duration),
    expiredLease: z.optional(time),
  }),
  events: z.array(
    z.object({
      uid: z.string(),
      at: time,
      actor: z.string(),
      event: z.string(),
      from: z.nullable(status),
      to: z.nullable(status),
      message: text,
    }),
  ),
  data: z.array(z.object({ key: z.string(), value: z.string(), at: time })),
});

/** One commit of the state branch. With no commit, the branch as it is before the first sync. */
export interface Snapshot {
  commit: string | undefined;
  files: Map<string, string>;
  records: Map<string, StateRecord>;
}

export function readSnapshot({ root, warn }: Workspace, commit: string | undefined): Snapshot {
  const files = commit ? filesIn(root, commit) : new Map<string, string>();
  if (Number(files.get(VERSION_FILE)) > VERSION) {
    throw new CoppiceError("newer_version", `${STATE_BRANCH} was written by a newer Coppice. Upgrade to read it.`);
  }
  const records = new Map<string, StateRecord>();
  for (const [path, lines] of files) {
    if (!path.endsWith(".jsonl")) continue;
    for (const [index, line] of lines.split("\n").entries()) {
      const record = parseRecord(line);
      if (record) records.set(record.id, record);
      else if (line.trim()) warn(`${STATE_BRANCH}:${path}:${index + 1} is not a task's state, so it is skipped`);
    }
  }
  return { commit, files, records };
}

/**
 * Commits these records on top of `base`, unless it has them already, and returns the commit that does.
 * They are spread over 256 files, so that a commit rewrites little and a tree stays small.
 */
export function writeSnapshot({ root }: Workspace, base: Snapshot, records: StateRecord[]): string {
  const files = new Map([[VERSION_FILE, `${VERSION}\n`]]);
  for (const record of records.toSorted((a, b) => (a.id < b.id ? -1 : 1))) {
    const path = `tasks/${createHash("sha256").update(record.id).digest("hex").slice(0, 2)}.jsonl`;
    files.set(path, `${files.get(path) ?? ""}${JSON.stringify(record)}\n`);
  }
  for (const [path, lines] of files) if (base.files.get(path) === lines) files.delete(path);
  if (files.size === 0 && base.commit) return base.commit;
  return commitFiles(root, { ref: STATE_REF, parent: base.commit, message: "Record the state of tasks\n", files });
}

function parseRecord(line: string): StateRecord | undefined {
  try {
    return z.parse(RECORD, JSON.parse(line));
  } catch {
    return undefined;
  }
}
