import * as z from "zod";
import { evidenceOf, requireAttempt, timelineOf } from "../../app/queries/attempts.ts";
import { columnsOf, findCards } from "../../app/queries/cards.ts";
import { planOf } from "../../app/queries/plan.ts";
import { projectSummary } from "../../app/queries/project.ts";
import { submissions } from "../../app/queries/reviews.ts";
import { sessionTrees } from "../../app/queries/sessions.ts";
import { taskViewOf } from "../../app/queries/task-view.ts";
import { CoppiceError } from "../../model/errors.ts";
import { KINDS, STANDINGS } from "../../model/task.ts";
import { printable } from "../../model/text.ts";
import { TRANSITIONS, type Verb } from "../../model/transitions.ts";
import type { TranscriptTails } from "../../platform/agents/transcript-tail.ts";
import { transcriptPath } from "../../platform/project/attempt-files.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { locateTask } from "../../tracking/anchors/tasks/context.ts";
import { acceptAnchors, makeAnchors } from "../../tracking/anchors/tasks/pin.ts";
import { addTask } from "../../tracking/tasks/add.ts";
import { claimTask } from "../../tracking/tasks/claim.ts";
import { addNote, promoteDraft } from "../../tracking/tasks/edit.ts";
import { editRevision } from "../../tracking/tasks/revision.ts";
import { moveTasks } from "../../work/attempts/verdicts.ts";
import { setPaused } from "../../work/run/control.ts";
import { findSession, listSessions } from "../../work/sessions/list.ts";

export interface Services {
  workspace: Workspace;
  transcripts: TranscriptTails;
  /** Aborts when the board is stopped. */
  signal: AbortSignal;
}

/** `Input` is there for the page, which takes its types from these tables. */
export type Call<Input = unknown, Output = unknown> = (services: Services, input: Input) => Promise<Output>;

function call<Shape extends z.ZodRawShape, Output>(
  shape: Shape,
  answer: (services: Services, input: z.output<z.ZodObject<Shape>>) => Output,
): Call<z.input<z.ZodObject<Shape>>, Awaited<Output>> {
  const schema = z.strictObject(shape);
  return async (services, given): Promise<Awaited<Output>> => {
    const input = schema.safeParse(given);
    if (!input.success) throw new CoppiceError("invalid_input", z.prettifyError(input.error));
    return await answer(services, input.data as z.output<z.ZodObject<Shape>>);
  };
}

const id = z.string();
const names = z.array(z.string()).max(1000);
const limit = z.int().min(0).max(10_000);
const text = z.string().max(1000);

const content = z.strictObject({
  title: z.string(),
  description: z.string().optional(),
  kind: z.enum(KINDS).optional(),
  priority: z.int().optional(),
  labels: names.optional(),
  parent: id.nullable().optional(),
  dependsOn: names.optional(),
});

const filter = z
  .strictObject({ text, under: id, labels: names, kinds: z.array(z.enum(KINDS)), assignee: text, priority: z.int() })
  .partial();

/** These change nothing, and are asked for with GET. */
export const READS = {
  project: call({}, ({ workspace }) => projectSummary(workspace)),
  columns: call({ filter, limits: z.record(z.enum(STANDINGS), limit) }, ({ workspace }, input) =>
    columnsOf(workspace, input.filter, (standing) => input.limits[standing]),
  ),
  find: call({ text, limit }, ({ workspace }, input) => findCards(workspace, input.text, input.limit)),
  plan: call({ under: id.optional(), all: z.boolean(), open: names, shut: names, limit }, ({ workspace }, input) =>
    planOf(workspace, input),
  ),
  task: call({ id }, ({ workspace }, input) => taskViewOf(workspace, input.id)),
  anchors: call({ id }, async ({ workspace }, input) => (await locateTask(workspace, input.id)).anchors),
  timeline: call({ run: id.optional(), limit: limit.min(1) }, ({ workspace }, input) =>
    timelineOf(workspace, input.run, input.limit),
  ),
  attempt: call({ id }, async ({ workspace }, input) => {
    const evidence = await evidenceOf(workspace, input.id);
    return { ...evidence, checkOutput: evidence.checkOutput && printable(evidence.checkOutput) };
  }),
  sessions: call({ limit: limit.min(1) }, ({ workspace }, input) =>
    sessionTrees(workspace, listSessions(workspace).slice(-input.limit)),
  ),
  transcript: call(
    { of: z.enum(["attempt", "session"]), id, limit: limit.min(1) },
    ({ workspace, transcripts }, input) => {
      const { id } = (input.of === "attempt" ? requireAttempt : findSession)(workspace, input.id);
      return transcripts.of(transcriptPath(workspace, id), input.limit);
    },
  ),
  submissions: call({ limit }, ({ workspace }, input) => submissions(workspace, input.limit)),
};

export const WRITES = {
  add: call({ content, at: names.default([]) }, async ({ workspace }, input) =>
    addTask(workspace, { ...input.content, anchors: await makeAnchors(workspace, input.at) }),
  ),
  edit: call({ id, revision: z.string(), content: content.partial() }, ({ workspace }, input) =>
    editRevision(workspace, input.id, input.revision, input.content),
  ),
  note: call({ id, text: z.string() }, ({ workspace }, input) => addNote(workspace, input.id, input.text)),
  promote: call({ id }, ({ workspace }, input) => promoteDraft(workspace, input.id)),
  acceptDrift: call({ id, anchor: z.int().min(1) }, ({ workspace }, input) =>
    acceptAnchors(workspace, input.id, [`${input.anchor}`]),
  ),
  move: call(
    {
      id,
      verb: z.enum(Object.keys(TRANSITIONS) as Verb[]),
      message: z.string().optional(),
      force: z.boolean().optional(),
    },
    async ({ workspace, signal }, { id, verb, ...options }) =>
      verb === "claim"
        ? [{ task: claimTask(workspace, id, options), madeReady: [], closed: [] }]
        : moveTasks(workspace, [id], verb, { ...options, signal }),
  ),
  pause: call({ paused: z.boolean() }, ({ workspace }, input) => setPaused(workspace, input.paused).length),
};
