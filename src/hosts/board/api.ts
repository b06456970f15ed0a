import * as z from "zod";
import type { Client } from "../../app/client.ts";
import { checkedInput } from "../../app/input.ts";
import { changeAnchors, makeAnchorsFrom } from "../../app/operations/anchors.ts";
import {
  readAnchors,
  readColumns,
  readEvidence,
  readInbox,
  readLargeDiff,
  readMatches,
  readNeed,
  readPlan,
  readProject,
  readRunSettings,
  readSessionTrees,
  readSubmissions,
  readTaskView,
  readTimeline,
  readTranscriptTail,
  saveEdit,
} from "../../app/operations/board.ts";
import { claim, move } from "../../app/operations/lifecycle.ts";
import type { InputOf, Operation } from "../../app/operations/operation.ts";
import { answer, tell, undo } from "../../app/operations/people.ts";
import { detach, pause, stop } from "../../app/operations/running.ts";
import { plan } from "../../app/operations/sessions.ts";
import { add, contentShape, note, promote } from "../../app/operations/writing.ts";
import { TRANSITIONS, type Verb } from "../../model/transitions.ts";
import type { Requests } from "./requests.ts";

export interface Services {
  client: Client;
  requests: Requests;
  /** Aborts when the board, or this request, is stopped. */
  signal: AbortSignal;
  warn(message: string): void;
}

/** `Input` is there for the page, which takes its types from these tables. */
export type Route<Input = unknown, Output = unknown> = (services: Services, input: Input) => Promise<Output>;

/** A route that takes what an operation does. */
function direct<Input, Output>(operation: Operation<Input, Output, never>): Route<Input, Awaited<Output>> {
  return async ({ client, signal }, given): Promise<Awaited<Output>> =>
    await client.call(operation, checkedInput(operation, given), { signal });
}

/** A route whose input is shaped for the page. */
function shaped<Shape extends z.ZodRawShape, Output>(
  shape: Shape,
  run: (services: Services, input: InputOf<Shape>) => Promise<Output>,
): Route<z.input<z.ZodObject<Shape>>, Output> {
  return async (services, given) => run(services, checkedInput({ input: () => shape }, given));
}

const id = z.string();

/** These change nothing, and are asked for with GET. */
export const READS = {
  project: direct(readProject),
  columns: direct(readColumns),
  find: direct(readMatches),
  plan: direct(readPlan),
  task: direct(readTaskView),
  anchors: direct(readAnchors),
  timeline: direct(readTimeline),
  attempt: direct(readEvidence),
  sessions: direct(readSessionTrees),
  transcript: direct(readTranscriptTail),
  submissions: direct(readSubmissions),
  diff: direct(readLargeDiff),
  inbox: direct(readInbox),
  need: direct(readNeed),
  settings: direct(readRunSettings),
  errands: shaped({}, async ({ requests }) => requests.errands()),
};

export const WRITES = {
  add: shaped(
    {
      content: z.strictObject({ title: z.string(), ...contentShape(z) }).omit({ verify: true }),
      at: z.array(z.string()).max(1000).default([]),
    },
    async ({ client }, { content, at }) =>
      client.call(add, { ...content, anchors: await client.call(makeAnchorsFrom, { at }) }),
  ),
  edit: direct(saveEdit),
  note: direct(note),
  promote: shaped({ id }, async ({ client }, input) => (await client.call(promote, { ids: [input.id] }))[0]),
  acceptDrift: shaped({ id, anchor: z.int().min(1) }, ({ client }, input) =>
    client.call(changeAnchors, { id: input.id, how: "accept", anchors: [`${input.anchor}`] }),
  ),
  move: shaped(
    {
      id,
      verb: z.enum(Object.keys(TRANSITIONS) as Verb[]),
      message: z.string().optional(),
      force: z.boolean().optional(),
      commit: z.string().optional(),
    },
    async ({ client, signal }, { id, verb, ...options }) =>
      verb === "claim"
        ? [{ task: await client.call(claim, { id, message: options.message }), madeReady: [], closed: [] }]
        : client.call(move, { ids: [id], verb, ...options }, { signal }),
  ),
  answer: direct(answer),
  tell: direct(tell),
  undo: direct(undo),
  // The agents and the check are those of the settings. The page can name no command, here or in a task.
  planGoal: shaped({ goal: z.string() }, ({ client, signal }, input) => client.call(plan, input, { signal })),
  start: shaped(
    {
      roots: z.array(id).max(1000).optional(),
      labels: z.array(z.string()).max(100).optional(),
      review: z.enum(["agent", "human"]).optional(),
      jobs: z.int().min(1).max(1000).optional(),
      budgetUsd: z.number().positive().optional(),
      watch: z.boolean().optional(),
    },
    async ({ client }, input) => (await client.call(detach, input)).run,
  ),
  pause: shaped({ run: id, paused: z.boolean() }, ({ client }, input) => client.call(pause, input)),
  stop: shaped({ run: id }, ({ client }, input) => client.call(stop, input)),
  dropErrand: shaped({ key: z.string() }, async ({ requests }, { key }) => requests.drop(key)),
};
