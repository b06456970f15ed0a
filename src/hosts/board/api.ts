import * as z from "zod";
import type { Client } from "../../app/client.ts";
import { checkedInput } from "../../app/input.ts";
import { changeAnchors, makeAnchorsFrom } from "../../app/operations/anchors.ts";
import {
  readAnchors,
  readColumns,
  readEvidence,
  readMatches,
  readPlan,
  readProject,
  readSessionTrees,
  readSubmissions,
  readTaskView,
  readTimeline,
  readTranscriptTail,
  saveEdit,
} from "../../app/operations/board.ts";
import { claim, move } from "../../app/operations/lifecycle.ts";
import type { InputOf, Operation } from "../../app/operations/operation.ts";
import { pause } from "../../app/operations/running.ts";
import { add, contentShape, note, promote } from "../../app/operations/writing.ts";
import { TRANSITIONS, type Verb } from "../../model/transitions.ts";

export interface Services {
  client: Client;
  /** Aborts when the board is stopped. */
  signal: AbortSignal;
  warn(message: string): void;
}

/** `Input` is there for the page, which takes its types from these tables. */
export type Route<Input = unknown, Output = unknown> = (services: Services, input: Input) => Promise<Output>;

/** A route that takes what an operation does. */
function direct<Input, Output>(operation: Operation<Input, Output, never>): Route<Input, Awaited<Output>> {
  return async ({ client }, given): Promise<Awaited<Output>> =>
    await client.call(operation, checkedInput(operation, given));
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
};

export const WRITES = {
  add: shaped(
    {
      content: z.strictObject({ title: z.string(), ...contentShape(z) }),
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
  pause: shaped({ paused: z.boolean() }, async ({ client }, input) => (await client.call(pause, input)).length),
};
