import type { Caller } from "../../model/caller.ts";
import { Capabilities, delegate } from "../../model/capabilities/sessions.ts";
import type { AgentEvent } from "../../platform/agents/agent.ts";
import { mergeEntries, readTranscript } from "../../platform/agents/transcript.ts";
import { transcriptPath } from "../../platform/project/attempt-files.ts";
import { listTasks, taskOf } from "../../tracking/tasks/read.ts";
import { acpSessions } from "../../work/sessions/acp-host.ts";
import { conversationNamed } from "../../work/sessions/fork/parent.ts";
import { storedRecords, takeNews } from "../../work/sessions/records.ts";
import type { Orders } from "../../work/sessions/supervise.ts";
import { GENERATIONS, openCodeCaller, withConversation } from "./conversation.ts";
import { type Context, operation, PERSON, UNBOUND, type Watcher } from "./operation.ts";

const DELEGATORS = [...UNBOUND, "work"] as const;

/** What the caller can do with background sessions. On a fleet worker that is nothing: its folder is not on this machine. */
export function capabilitiesFor({ workspace, caller }: Context): Capabilities {
  return caller.isRemote ? new Capabilities() : acpSessions(workspace);
}

export const startSession = operation({
  name: "bg start",
  callers: DELEGATORS,
  input: (z) => {
    const text = z.string().optional();
    return {
      prompt: z.string(),
      description: text,
      agent: text,
      model: text,
      resume: text,
      fork: z.boolean().optional(),
      parent: text,
    };
  },
  run(context, { parent, ...request }) {
    const forkOf = parent === undefined ? undefined : conversationNamed(context.workspace, parent);
    return delegate(capabilitiesFor(context), { ...request, forkOf, caller: commandCaller(context) });
  },
});

export const sessionList = operation({
  name: "bg list",
  callers: DELEGATORS,
  input: () => ({}),
  run: (context) => capabilitiesFor(context).require("session.list")(),
});

export const sessionOutput = operation({
  name: "bg output",
  callers: DELEGATORS,
  input: (z) => ({ id: z.string(), wait: z.boolean().optional(), full: z.boolean().optional() }),
  async run(context, { id, wait, full }) {
    const read = capabilitiesFor(context).require("session.output");
    const output = await read(commandCaller(context), id, wait ? Number.POSITIVE_INFINITY : 0);
    const path = transcriptPath(context.workspace, output.session.id);
    return { ...output, transcript: full ? mergeEntries(readTranscript(path).entries) : undefined };
  },
});

export const cancelSession = operation({
  name: "bg cancel",
  callers: DELEGATORS,
  input: (z) => ({ id: z.string() }),
  run: (context, { id }) => capabilitiesFor(context).require("session.cancel")(commandCaller(context), id),
});

/** The caller's sessions that have ended since it last asked. */
export const sessionNews = operation({
  name: "bg news",
  callers: DELEGATORS,
  input: () => ({}),
  run: (context) => takeNews(context.workspace, commandCaller(context).conversation),
});

/** Is the process that `acpSessions` detaches for each turn. */
export const superviseSession = operation({
  name: "bg supervise",
  callers: PERSON,
  input: (z) => ({ orders: z.custom<Orders>() }),
  run: async ({ workspace, answer }, { orders }, { signal }) =>
    (await import("../../work/sessions/supervise.ts")).supervise(workspace, orders, answer, signal),
});

/** For the OpenCode plugin, which runs sessions itself and keeps their records here. */
export const sessionRecords = operation({
  name: "session records",
  callers: PERSON,
  input: (z) => ({
    method: z.enum(["identify", "admit", "end", "find", "list", "output", "news", "limits"]),
    args: z.array(z.unknown()),
  }),
  run({ workspace }, { method, args }): unknown {
    const records = {
      ...storedRecords(workspace),
      identify: (agentSession: string) => openCodeCaller(workspace, agentSession),
    };
    return Reflect.apply(records[method], records, args);
  },
});

export const plan = operation({
  name: "plan",
  callers: PERSON,
  input: (z) => ({ goal: z.string(), agent: z.string().optional(), model: z.string().optional() }),
  async run({ workspace, answer }, { goal, ...choice }, { signal, emit }: Watcher<AgentEvent>) {
    await (await import("../../work/attempts/recovery.ts")).recover(workspace);
    const { planGoal } = await import("../../work/sessions/plan.ts");
    const { draft, outcome, detail, usage } = await planGoal(workspace, goal, {
      ...choice,
      answer,
      signal,
      onEvent: emit,
    });
    const tasks = listTasks(workspace, { under: draft });
    return { ...taskOf(workspace, draft), tasks, complete: outcome === "finished", summary: detail, usage };
  },
});

function commandCaller(context: Context): Caller {
  return withConversation(context, GENERATIONS.command).caller;
}
