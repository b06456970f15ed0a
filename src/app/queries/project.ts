import { basename } from "node:path";
import type { Need } from "../../model/report.ts";
import { isFinished, STATUSES } from "../../model/task.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { namesInUse } from "../../platform/store/queries.ts";
import { readRun } from "../../platform/store/runs.ts";
import { linkProblems } from "../../platform/store/schedule.ts";
import { selectRows } from "../../platform/store/task-lists.ts";
import { fileProblems } from "../../tracking/tasks/freshness.ts";
import { needsOf } from "../../work/people/needs.ts";
import { runsUnderWay } from "./overview.ts";
import { submissions } from "./reviews.ts";
import { liveSessions } from "./sessions.ts";

const MOST_NAMES = 200;

export interface ProjectSummary {
  name: string;
  /** How many agents are at work. */
  working: number;
  /** How many background sessions are. */
  sessions: number;
  /** How many submissions wait for a person. */
  toReview: number;
  /** How many tasks wait for a person in any way. */
  needsYou: number;
  /** The most pressing of them. */
  needs: Need[];
  /** The ids of the runs that are alive. */
  runs: string[];
  /** Broken files, cycles and links to nothing. */
  problems: string[];
  labels: string[];
  assignees: string[];
  /** The unfinished ones. */
  projects: { id: string; title: string }[];
}

export function projectSummary(workspace: Workspace): ProjectSummary {
  const { db, root } = workspace;
  const toReview = submissions(workspace, MOST_NAMES).filter(({ attempt }) => !attempt?.live).length;
  const runs = runsUnderWay(workspace).filter(({ state }) => state !== "dead");
  const attempts = runs.flatMap((run) => run.attempts);
  const needs = needsOf(workspace);
  const statuses = STATUSES.filter((status) => !isFinished(status));
  const projects = selectRows(db, { kinds: ["project"], statuses, limit: MOST_NAMES });
  return {
    name: basename(root),
    working: attempts.filter(({ stage }) => stage === "working").length,
    sessions: liveSessions(workspace),
    toReview,
    needsYou: needs.length,
    needs: needs.slice(0, MOST_NAMES),
    runs: runs.flatMap(({ id }) => (readRun(db, id)?.hasAgents ? id : [])),
    problems: [...fileProblems(workspace), ...(linkProblems(db) ?? [])],
    ...namesInUse(db, MOST_NAMES),
    projects: projects.map(({ id, title }) => ({ id, title })),
  };
}
