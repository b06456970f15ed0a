import { KINDS, STANDINGS } from "../../model/task.ts";
import { TranscriptTails } from "../../platform/agents/transcript-tail.ts";
import { transcriptPath } from "../../platform/project/attempt-files.ts";
import { locateTask } from "../../tracking/anchors/tasks/context.ts";
import { requireRevision } from "../../tracking/tasks/revision.ts";
import { findSession, listSessions } from "../../work/sessions/list.ts";
import { evidenceOf, requireAttempt, timelineOf } from "../queries/attempts.ts";
import { columnsOf, findCards } from "../queries/cards.ts";
import { planOf } from "../queries/plan.ts";
import { projectSummary } from "../queries/project.ts";
import { submissions } from "../queries/reviews.ts";
import { sessionTrees } from "../queries/sessions.ts";
import { taskViewOf } from "../queries/task-view.ts";
import { watchProject } from "../queries/watch.ts";
import { operation, PERSON, perform, type Watcher, type Zod } from "./operation.ts";
import { contentShape, edit } from "./writing.ts";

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
  run: ({ workspace }, options) => planOf(workspace, options),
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

/** An edit, provided that the task's file still says what the editor was shown. */
export const saveEdit = operation({
  name: "board edit",
  callers: PERSON,
  input: (z) => ({
    id: z.string(),
    revision: z.string(),
    content: z.strictObject({ title: z.string().optional(), ...contentShape(z) }),
  }),
  run: (context, { id, revision, content }) =>
    context.workspace.db.transaction(() => {
      requireRevision(context.workspace, id, revision);
      return perform(context, edit, { ids: [id], change: content })[0];
    }),
});
