import type * as z from "zod";
import type { Answer } from "../../model/call.ts";
import type { Caller, Role } from "../../model/caller.ts";
import { CoppiceError } from "../../model/errors.ts";
import type { Workspace, WorkspaceOptions } from "../../platform/project/workspace.ts";

/** What an operation is given besides its input. */
export interface Context {
  workspace: Workspace;
  caller: Caller;
  /** How the project was asked for. It is all that an operation with `needsStore: false` may use. */
  options: WorkspaceOptions;
  /** For an operation that starts agents: it performs what they ask for in turn. */
  answer: Answer;
}

/** How a host follows an operation that takes a while, and stops it. */
export interface Watcher<Event> {
  signal: AbortSignal;
  /** Aborts if the person insists. */
  again?: AbortSignal | undefined;
  emit(event: Event): void;
}

/** One thing that can be asked of Coppice. Its input and its result are plain data, so either can cross a channel. */
export interface Operation<Input = never, Output = unknown, Event = unknown, Name extends string = string> {
  name: Name;
  /** Who may ask at all. The handler limits an agent to the tasks that are its business; see permissions.ts. */
  callers: readonly Role[];
  /** Only input from another process needs checking, so everyday commands never load the validator. */
  input(zod: Zod): z.ZodRawShape;
  needsStore?: false;
  /** Whether `run` would give a promise for this input, where it does not always. */
  waits?(context: Context, input: Input): boolean;
  run(context: Context, input: Input, watcher: Watcher<Event>): Output;
}

export type Zod = typeof z;
export type InputOf<Shape extends z.ZodRawShape> = z.output<z.ZodObject<Shape>>;

export const EVERYONE = ["person", "session", "work", "review", "plan"] as const;
/** Those who were given no task, and are free to choose. */
export const UNBOUND = ["person", "session"] as const;
export const PERSON = ["person"] as const;

const CALLED: Record<Role, string> = {
  person: "A person",
  session: "A background session",
  work: "An agent in a run",
  review: "A reviewer",
  plan: "A planner",
};

export function operation<const Name extends string, Shape extends z.ZodRawShape, Output, Event = never>(
  definition: Omit<Operation<InputOf<Shape>, Output, Event, Name>, "input"> & { input(zod: Zod): Shape },
): Operation<InputOf<Shape>, Output, Event, Name> {
  return definition;
}

/** Every host, tool and channel comes through here. */
export function perform<Input, Output, Event>(
  context: Context,
  { name, callers, run }: Operation<Input, Output, Event>,
  input: NoInfer<Input>,
  { signal, again, emit = () => {} }: Partial<Watcher<Event>> = {},
): Output {
  if (!callers.includes(context.caller.role)) throw refusalFor(context.caller, `use "${name}"`);
  return run(context, input, { signal: signal ?? new AbortController().signal, again, emit });
}

/** A path as the caller wrote it, for use here. The files of a fleet worker's agent are read from the user's checkout. */
export function pathHere({ workspace, caller: { checkout } }: Context, path: string): string {
  const isTheirs = checkout !== undefined && `${path}/`.startsWith(`${checkout}/`);
  return isTheirs ? workspace.repository.checkout + path.slice(checkout.length) : path;
}

export function refusalFor({ role }: Caller, what: string, advice = ""): CoppiceError {
  return new CoppiceError("refused", `${CALLED[role]} cannot ${what}. ${advice}`.trim());
}
