import { existsSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { CoppiceError } from "../../model/errors.ts";
import { findRepository, gitDirOf, type Repository } from "../git/repository.ts";
import { listCheckouts } from "../git/user-checkouts.ts";
import { Database } from "../store/database.ts";
import { recordable, stampOf } from "../store/disk.ts";
import { readMeta, writeMeta } from "../store/meta.ts";
import { makePrivateFolder } from "../store/private-folder.ts";
import { MIGRATIONS } from "../store/schema.ts";
import { TaskFolder } from "../store/task-folder.ts";
import { COPPICE_FOLDER, databasePathOf, SETTINGS_FILE, stateDirOf } from "./paths.ts";
import { userName } from "./user-name.ts";

/** One project, as one actor sees it from one folder. Every operation takes this first. */
export interface Workspace {
  readonly cwd: string;
  readonly repository: Repository;
  /** The checkout that holds the task folder and the settings, whichever worktree `cwd` is in. */
  readonly root: string;
  /** Under git's common directory: the database, transcripts and supervisors' records. */
  readonly stateDir: string;
  readonly db: Database;
  readonly folder: TaskFolder;
  /** How long a claim lasts unless it says otherwise. */
  readonly leaseMs: number;

  actor(): string;
  /** Reports something that went wrong without stopping the operation. */
  warn(message: string): void;
}

export interface WorkspaceOptions {
  cwd?: string;
  actor?: string;
  onWarning?(message: string): void;
}

interface Opening {
  create: boolean;
  /** May refuse, while the database is still as an earlier release left it. */
  beforeMigrating(db: Database): Promise<void>;
}

/** Opens the database and finds the task folder. In a fresh clone, or with `create`, this makes the database. */
export async function openStore(options: WorkspaceOptions, { create, beforeMigrating }: Opening): Promise<Workspace> {
  const cwd = resolve(options.cwd ?? ".");
  const repository = findRepository(cwd);
  const databasePath = databasePathOf(repository);
  if (!create && !existsSync(databasePath) && !(await checkoutWithTasks(repository))) {
    throw new CoppiceError("not_initialised", `${repository.checkout} has no Coppice project. Run "coppice init".`);
  }

  makePrivateFolder(stateDirOf(repository));
  const db = new Database(databasePath);
  try {
    if (db.formatVersion !== MIGRATIONS.length) {
      await beforeMigrating(db);
      db.migrate(MIGRATIONS);
    }
    const root = await findRoot(db, repository);
    const warn = options.onWarning ?? (() => {});
    const { tasks, lease, problems } = await everydaySettings(db, root);
    for (const problem of problems) warn(problem);
    let actor = options.actor?.trim() || process.env.COPPICE_ACTOR?.trim();
    const workspace: Workspace = {
      cwd,
      repository,
      root,
      stateDir: stateDirOf(repository),
      db,
      folder: new TaskFolder(db, root, tasks),
      leaseMs: lease,

      actor: () => (actor ||= userName(root)),
      warn,
    };

    return workspace;
  } catch (error) {
    db.close();
    throw error;
  }
}

/** Recorded relative to git's directory, so that a repository which is moved or copied uses its own tasks. */
async function findRoot(db: Database, repository: Repository): Promise<string> {
  const recorded = readMeta<string>(db, "root");
  const known = recorded === null ? undefined : resolve(repository.commonDir, recorded);
  if (known && gitDirOf(known) && findRepository(known).commonDir === repository.commonDir) return known;

  const root = (await checkoutWithTasks(repository)) ?? repository.checkout;
  writeMeta(db, "root", relative(repository.commonDir, root));
  return root;
}

/** The main checkout if it has a project, else this worktree if it has. */
async function checkoutWithTasks(repository: Repository): Promise<string | undefined> {
  const { checkout, gitDir, commonDir } = repository;
  const main = gitDir === commonDir ? undefined : (await listCheckouts(repository))[0]?.path;
  return [main, checkout].find((path) => path && existsSync(join(path, COPPICE_FOLDER)));
}

interface EverydaySettings {
  stamp: string;
  tasks: string;
  lease: number;
  problems: string[];
}

/** The few settings that every command needs are kept by the file's stamp, so that most never parse it. */
async function everydaySettings(db: Database, root: string): Promise<EverydaySettings> {
  const stamp = stampOf(join(root, SETTINGS_FILE));
  const cached = readMeta<EverydaySettings>(db, "settings");
  if (cached?.stamp === (stamp?.value ?? "none")) return cached;

  const { readSettings } = await import("./settings.ts");
  const { settings, errors, warnings } = readSettings(root);
  // A slip in the settings must not make every task look lost.
  const tasks = errors.length > 0 && cached ? cached.tasks : settings.tasks;
  const fresh = {
    stamp: stamp ? recordable(stamp) : "none",
    tasks,
    lease: settings.lease,
    problems: [...errors, ...warnings],
  };
  writeMeta(db, "settings", fresh);
  return fresh;
}
