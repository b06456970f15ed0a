import { buildGraph } from "../../model/graph/graph.ts";
import { KINDS, STANDINGS } from "../../model/task.ts";
import { TranscriptTails } from "../../platform/agents/transcript-tail.ts";
import { transcriptPath } from "../../platform/project/attempt-files.ts";
import { locateTask } from "../../tracking/anchors/tasks/context.ts";
import { findTask } from "../../tracking/tasks/freshness.ts";
import { showTask } from "../../tracking/tasks/read.ts";
import { type Clash, clashesOf, mergeEdit, revisionOf } from "../../tracking/tasks/revision.ts";
import { needsOf } from "../../work/people/needs.ts";
import { findSession, listSessions } from "../../work/sessions/list.ts";
import { evidenceOf, requireAttempt } from "../queries/attempts.ts";
import { columnsOf, findCards } from "../queries/cards.ts";
import { readDiffPart } from "../queries/diff.ts";
import { inboxOf } from "../queries/inbox.ts";
import { planOf, wholeGraph } from "../queries/plan.ts";
import { projectSummary } from "../queries/project.ts";
import { submissions } from "../queries/reviews.ts";
import { sessionTrees } from "../queries/sessions.ts";
import { taskViewOf } from "../queries/task-view.ts";
import { timelineOf } from "../queries/timeline.ts";
import { watchProject } from "../queries/watch.ts";
import { operation, PERSON, perform, type Watcher, type Zod } from "./operation.ts";
import { tree } from "./overviews.ts";
import { report } from "./people.ts";
import { edit } from "./writing.ts";

const transcripts = new TranscriptTails();

const limit = (z: Zod) => z.int().min(0).max(10_000);
const names = (z: Zod) => z.array(z.string()).max(1000);
const words = (z: Zod) => z.string().max(1000);

/** Keeps the index fresh until it is stopped, and emits after each change. The reads below count on it. */
export const watchForChanges = operation({
  name: "board",
  callers: PERSON,
  input: () => ({}),
  run: ({ workspace }, _, { signal, emit }: Watcher<undefined>) =>
    watchProject(workspace, signal, () => emit(undefined)),
});

export const readProject = operation({
  name: "board project",
  callers: PERSON,
  input: () => ({}),
  run: ({ workspace }) => projectSummary(workspace),
});

export const readColumns = operation({
  name: "board columns",
  callers: PERSON,
  input: (z) => ({
    filter: z
      .strictObject({
        text: words(z),
        under: z.string(),
        labels: names(z),
        kinds: z.array(z.enum(KINDS)),
        assignee: words(z),
        priority: z.int(),
      })
      .partial(),
    limits: z.record(z.enum(STANDINGS), limit(z)),
  }),
  run: ({ workspace }, { filter, limits }) => columnsOf(workspace, filter, (standing) => limits[standing]),
});

export const readMatches = operation({
  name: "board find",
  callers: PERSON,
  input: (z) => ({ text: words(z), limit: limit(z) }),
  run: ({ workspace }, { text, limit }) => findCards(workspace, text, limit),
});

export const readPlan = operation({
  name: "board plan",
  callers: PERSON,
  input: (z) => ({ under: z.string().optional(), all: z.boolean(), open: names(z), shut: names(z), limit: limit(z) }),
  async run(context, { under: root, ...options }) {
    const { workspace } = context;
    const graph = root === undefined ? wholeGraph(workspace) : buildGraph(await perform(context, tree, { root }));
    return planOf(workspace, graph, options);
  },
});

export const readTaskView = operation({
  name: "board task",
  callers: PERSON,
  input: (z) => ({ id: z.string() }),
  run: ({ workspace }, { id }) => taskViewOf(workspace, id),
});

export const readAnchors = operation({
  name: "board anchors",
  callers: PERSON,
  input: (z) => ({ id: z.string() }),
  run: async ({ workspace }, { id }) => (await locateTask(workspace, id)).anchors,
});

export const readTimeline = operation({
  name: "board timeline",
  callers: PERSON,
  input: (z) => ({ run: z.string().optional(), limit: limit(z).min(1) }),
  run: ({ workspace }, { run, limit }) => timelineOf(workspace, run, limit),
});

export const readEvidence = operation({
  name: "board attempt",
  callers: PERSON,
  input: (z) => ({ id: z.string() }),
  run: ({ workspace }, { id }) => evidenceOf(workspace, id),
});

export const readLargeDiff = operation({
  name: "board diff",
  callers: PERSON,
  input: (z) => ({ commit: z.string().regex(/^[\da-f]{40,64}$/), file: z.int().min(0), part: z.int().min(0) }),
  run: ({ workspace }, which) => readDiffPart(workspace, which),
});

export const readSessionTrees = operation({
  name: "board sessions",
  callers: PERSON,
  input: (z) => ({ limit: limit(z).min(1) }),
  run: ({ workspace }, { limit }) => sessionTrees(workspace, listSessions(workspace).slice(-limit)),
});

export const readTranscriptTail = operation({
  name: "board transcript",
  callers: PERSON,
  input: (z) => ({ of: z.enum(["attempt", "session"]), id: z.string(), limit: limit(z).min(1) }),
  run({ workspace }, input) {
    const { id } = (input.of === "attempt" ? requireAttempt : findSession)(workspace, input.id);
    return transcripts.of(transcriptPath(workspace, id), input.limit);
  },
});

export const readSubmissions = operation({
  name: "board submissions",
  callers: PERSON,
  input: (z) => ({ limit: limit(z) }),
  run: ({ workspace }, { limit }) => submissions(workspace, limit),
});

export const readInbox = operation({
  name: "board inbox",
  callers: PERSON,
  input: (z) => ({ since: z.number().optional(), limit: limit(z) }),
  run: async (context, { since, limit }) =>
    inboxOf(context.workspace, await perform(context, report, { since }), limit),
});

export const readNeed = operation({
  name: "board need",
  callers: PERSON,
  input: (z) => ({ id: z.string() }),
  run: ({ workspace }, { id }) => needsOf(workspace).find((need) => need.id === id) ?? null,
});

/** What a run that is given no flags would use. */
export const readRunSettings = operation({
  name: "board settings",
  callers: PERSON,
  input: () => ({}),
  async run({ workspace }) {
    const { settingsForRun } = await import("../../work/run/start.ts");
    const { agent, model, verify, jobs } = settingsForRun(workspace.root, {}).settings;
    return { agent, model, verify, jobs };
  },
});

/**
 * Saves what an editor made of `base`, together with whatever else has been done to the task since. Where the two clash
 * it saves nothing, until it is told who wins at the revision that it gave.
 */
export const saveEdit = operation({
  name: "board edit",
  callers: PERSON,
  input: (z) => ({
    id: z.string(),
    base: editable(z),
    edited: editable(z),
    choice: z.strictObject({ revision: z.string(), winner: z.enum(["mine", "theirs"]) }).optional(),
  }),
  run(context, { id: reference, base, edited, choice }): { revision: string; clashes: Clash[] } {
    const { workspace } = context;
    return workspace.db.transaction(() => {
      const id = findTask(workspace, reference);
      const [now, revision] = [showTask(workspace, id), revisionOf(workspace, id)];
      const clashes = choice?.revision === revision ? [] : clashesOf(base, edited, now);
      if (clashes.length === 0)
        perform(context, edit, { ids: [id], change: mergeEdit(base, edited, now, choice?.winner ?? "mine") });
      return { revision, clashes };
    });
  },
});

function editable(z: Zod) {
  return z.strictObject({
    ...{ title: z.string(), description: z.string(), kind: z.enum(KINDS), priority: z.int() },
    ...{ labels: z.array(z.string()), parent: z.string().nullable(), dependsOn: z.array(z.string()) },
  });
}
