import type { AttemptState, StatusReport } from "./attempt-state.ts";
import type { DeliveryRoute, Proposal } from "./delivery.ts";
import type { Question } from "./question.ts";
import type { Kind, Note } from "./task.ts";
import type { Usage } from "./usage.ts";

/** The holder of every task that a run has claimed. Which run it is, the open attempt says. */
export const RUN_ACTOR = "coppice-run";

/** The source of tasks in Coppice's own store. */
export const NATIVE = "native";

/** One try at a task: an agent's turn, and what became of its work. `state` says where it is; the rest are facts about it. */
export interface Attempt {
  id: string;
  state: AttemptState;
  source: string;
  /** The task, or with `--grouped` the section. */
  task: string;
  title: string;
  kind?: Kind;
  /** The tasks that finish when it lands. */
  tasks: string[];
  /** Those of them that this work does not finish, because they have come to wait for others. */
  waiting?: string[];
  /** Counts this task's attempts from 1, across runs. A review has the number of the attempt it judges. */
  number: number;
  role: "work" | "review";
  target: string;
  /** Absent when the target is simply a branch of this clone. */
  route?: DeliveryRoute | undefined;
  proposal?: Proposal;
  /** The target's commit when its claim was made through the remote. */
  claimedOn?: string;
  /** Absent when the work lands unchecked. */
  check?: Check;
  /** The target's commit that the agent started from. */
  base?: string;
  /** The person who made it by hand. It then has no turn. */
  by?: string;
  /** What a person said when they last opened the task, if its tracker keeps no history of that. */
  remark?: string | undefined;
  /** Keys of the notes that its agent has been given, and people's notes that have come since. */
  notes?: { heard: string[]; unheard: Note[] };
  turn?: TurnRecord;
  said?: Statements;
  work?: Work;
  kept?: Kept;
  verdict?: Verdict;
  /** How its check failed once, before passing with nothing changed. */
  flaky?: string;
  /** Its agent went on to fail in the same way at other tasks, so it has not used a retry after all. */
  isExcused?: boolean;
  /** The commit as which its pull request was merged. */
  mergedAs?: string;
  /** The commit that reverted its work. */
  undoneBy?: string;
  /** It set aside a task in another tracker, and a person has since opened that from here. */
  isReopened?: boolean;
  /** The task with which a person has taken this work. The rest of its section starts without it. */
  takenFor?: string;
  usage: Usage;
  startedAt: number;
  endedAt?: number;
}

export interface Check {
  command: string;
  /** The `verify` setting at the time. The command differs from it if a flag gave another. */
  setting?: string | undefined;
}

export interface TurnRecord {
  run: string;
  agent: string;
  /** The slot, or the machine, that ran it. */
  worker: string;
  /** The agent is a shell command, which holds no conversation. */
  isCommand?: boolean | undefined;
  conversation?: AgentConversation;
  /** That conversation has no room to go on. */
  isTooLong?: boolean | undefined;
  from: number;
  to?: number;
}

/** What it takes to have an agent go on with a conversation. */
export interface AgentConversation {
  /** The agent's own name for it. */
  id: string;
  /** Its worktree, from the folder that holds the worktrees of all runs. */
  folder: string;
}

/** What the agent has told Coppice. */
export interface Statements {
  /** Its last words. */
  summary?: string;
  /** Through `done` or `complete_task`, by task. */
  resolutions?: Record<string, string>;
  /** Through `block` or `fail`. */
  gaveUp?: StatusReport;
  /** Through `ask`. */
  question?: Question;
  /** Of the one commit that it made. */
  commitMessage?: string | undefined;
  /** It ended its turn without saying whether it had finished, and was asked. */
  wasReminded?: boolean;
  /** The tasks that it added. */
  added?: string[];
}

export interface Work {
  /** The whole change, as one commit. A ref of Coppice's own holds it for as long as there is a `branch`. */
  commit: string;
  /** The files that it changes. */
  paths: string[];
  /** Those of them that are submodules. */
  submodules?: string[];
  /** For people, who may add to it. Absent once the work has landed, or a person has thrown it away. */
  branch?: string;
  /** Where the branch was when the work was last taken from it. */
  tip: string;
}

/** What an agent made that could not be part of its commit. Paths are from the top of its worktree. */
export interface Kept {
  /** Holds them, on the machine where the agent ran. */
  folder: string;
  /** New files that git ignores, and changes to supplied ones or inside submodules. */
  files: string[];
  /** Such files that were too large to keep. */
  tooLarge: string[];
  /** Folders whose `.git` had history of its own. */
  repositories: string[];
}

export interface Verdict {
  accepted: boolean;
  message: string;
  /** Absent for a reviewing agent. */
  person?: string;
  /** The work that was judged. */
  commit?: string;
  /** The person named that commit, so what is added to the branch afterwards needs another verdict. */
  isPinned?: boolean;
}

export const BRANCH_FOLDER = "coppice";

export function branchFor({ task, id }: Pick<Attempt, "task" | "id">): string {
  return `${BRANCH_FOLDER}/${task.replace(/[^\w-]+/g, "-").slice(-60)}.${id}`;
}

/** Holds an attempt's work whatever becomes of its branch. */
export function workRef(attempt: string): string {
  return `refs/coppice/work/${attempt}`;
}

/** Where an agent's work is put when its turn ends. */
export function refsFor(attempt: Pick<Attempt, "task" | "id">): string[] {
  return [workRef(attempt.id), `refs/heads/${branchFor(attempt)}`];
}

/** The check that waiting work must pass now: the one it was to have, unless the settings have since named another. */
export function checkFor({ check }: Pick<Attempt, "check">, setting: string | undefined): Check | undefined {
  return setting === undefined || setting === check?.setting ? check : { command: setting, setting };
}

export function describeKept({ folder, files, tooLarge, repositories }: Kept): string {
  const sentences = [
    files.length > 0 && `Not in the commit, being ignored, supplied or in a submodule: ${files.join(", ")}.`,
    repositories.length > 0 && `Commits or stashes were left in the .git of: ${repositories.join(", ")}.`,
    files.length + repositories.length > 0 && `They are kept in ${folder}.`,
    tooLarge.length > 0 && `Not in the commit, and too large to keep: ${tooLarge.join(", ")}.`,
  ];
  return sentences.filter(Boolean).join(" ");
}
