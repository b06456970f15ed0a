import * as z from "zod/mini";
import type { Anchor } from "../../model/anchor.ts";
import { BRANCH_FOLDER, branchFor } from "../../model/attempt.ts";
import type { Call } from "../../model/call.ts";
import type { AgentEvent } from "../../platform/agents/agent.ts";
import { type Job, resultWithoutTurn } from "../attempts/executor.ts";

/** Changes when a worker of one release could misread a coordinator of another. */
const PROTOCOL = 3;

const commit = z.string().check(z.regex(/^[0-9a-f]{40,64}$/));
const attemptId = z.string().check(z.regex(/^a-\w+$/));
const branch = z.string().check(z.regex(/^(?!.*\.\.)[^/].*$/));
const texts = z.array(z.string());
const amount = z.optional(z.number().check(z.gte(0)));
const usage = z.object({ inputTokens: amount, outputTokens: amount, costUsd: amount });
const conversation = z.object({ id: z.string(), folder: z.string() });

/** Within the worktree, and not in a repository's own folder. */
const path = z
  .string()
  .check(z.refine((text) => text.split(/[\\/]/).every((part) => !/^(\.{0,2}|\.git)$/i.test(part))));
const document = z.object({ path, text: z.optional(z.string()), isOfPlan: z.optional(z.boolean()) });

/** Whatever else a job holds is dropped. Nothing here is a command, or a branch other than the attempt's own. */
const job = z.object({
  attempt: z.object({
    id: attemptId,
    task: z.string(),
    title: z.string(),
    number: z.number(),
    role: z.enum(["work", "review"]),
  }),
  prompt: z.string(),
  documents: z.optional(z.array(document)),
  anchors: z.array(z.custom<Anchor>()),
  needsAnchors: z.optional(z.boolean()),
  base: commit,
  target: branch,
  carry: z.optional(z.object({ attempt: attemptId, commit })),
  protect: z.array(z.string()),
  agent: z.optional(z.string()),
  model: z.optional(z.string()),
  resumable: z.optional(z.array(z.extend(conversation, { agent: z.string(), costUsd: amount }))),
  unlanded: z.optional(texts),
  hasFallback: z.optional(z.boolean()),
  limits: z.object({ idleMs: z.number(), totalMs: z.number() }),
});

const result = z.object({
  outcome: z.enum(["finished", "failed", "timed_out", "cancelled", "rate_limited", "unavailable", "code_gone"]),
  detail: z.string(),
  outage: z.optional(z.object({ kind: z.enum(["limited", "unreachable", "unusable"]), until: amount })),
  unexplained: z.optional(z.string()),
  isTooLong: z.optional(z.boolean()),
  usage,
  leftOut: z.array(z.string()),
  unresolved: texts,
  commitMessage: z.optional(z.string()),
  kept: z.optional(z.object({ folder: z.string(), files: texts, tooLarge: texts, repositories: texts })),
  /** Whether the attempt's branch on the remote now holds work. */
  pushed: z.boolean(),
});

const message = z.discriminatedUnion("type", [
  z.object({ type: z.literal("job"), job }),
  z.object({ type: z.literal("begin"), agent: z.string(), isCommand: z.optional(z.boolean()) }),
  z.object({ type: z.literal("open"), conversation }),
  z.object({ type: z.literal("events"), events: z.array(z.custom<AgentEvent>()) }),
  z.object({ type: z.literal("call"), call: z.custom<Call>(), checkout: z.optional(z.string()) }),
  z.object({ type: z.literal("end"), result }),
]);

export type RemoteJob = z.infer<typeof job>;
export type RemoteResult = z.infer<typeof result>;
export type FleetMessage = z.infer<typeof message>;

/**
 * A pg-boss job's data. A `job` goes to the project's queue, and the rest come back to the run's inbox,
 * as does a `job` itself when its worker is lost. The body is a string because `jsonb` refuses some text, such as NUL.
 */
export interface Envelope {
  protocol: number;
  run: string;
  attempt: string;
  /** The worker, and its count of the messages about this attempt. */
  from?: string;
  sequence: number;
  body: string;
}

export function seal(heading: Omit<Envelope, "protocol" | "body">, content: FleetMessage): Envelope {
  return { ...heading, protocol: PROTOCOL, body: JSON.stringify(content) };
}

/** Undefined for what this release cannot read. */
export function unseal({ protocol, body }: Envelope): FleetMessage | undefined {
  try {
    return protocol === PROTOCOL ? message.parse(JSON.parse(body)) : undefined;
  } catch {
    return undefined;
  }
}

export function inboxOf(jobs: string, run: string): string {
  return `${jobs}/${run}`;
}

/** On the remote. `own` starts at the base and receives the work, and `earlier` holds what is carried. */
export function branchesOf(attempt: Pick<Job["attempt"], "id" | "task">): { own: string; earlier: string } {
  return { own: branchFor(attempt), earlier: `${BRANCH_FOLDER}/before.${attempt.id}` };
}

export function emptyResult(outcome: RemoteResult["outcome"], detail: string): RemoteResult {
  return { ...resultWithoutTurn(outcome, detail), pushed: false };
}

/** Whether the worker that gave this result would only spoil every job that it took, as when its login has expired. */
export function isUnfit({ outcome, outage }: RemoteResult, { hasFallback }: Pick<Job, "hasFallback"> = {}): boolean {
  return outcome === "unavailable" && (!outage || (outage.kind === "unusable" && !hasFallback));
}
