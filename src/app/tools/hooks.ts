import { join } from "node:path";
import { describeEnds } from "../../model/session.ts";
import { identify, markOf } from "../../platform/process/processes.ts";
import { activeTasks } from "../../tracking/anchors/tasks/current-file.ts";
import { GENERATIONS, newsFor, openCodeCaller, withConversation } from "../operations/conversation.ts";
import { EVERYONE, operation, pathHere } from "../operations/operation.ts";
import { focusOf, isNowhere } from "./focus.ts";
import { notice } from "./notice.ts";
import { PRIMER } from "./priming.ts";

/** With no file, it is for the one that the calling agent is working on. */
export const prime = operation({
  name: "prime",
  callers: EVERYONE,
  input: (z) => ({ file: z.string().optional() }),
  async run(context, input) {
    const { workspace, caller } = withConversation(context, GENERATIONS.command);
    const focus = input.file === undefined ? await focusOf(workspace, caller) : undefined;
    const file = focus ? join(workspace.repository.checkout, focus.file) : input.file && pathHere(context, input.file);
    const block = file === undefined ? "" : await activeTasks(workspace, file);
    if (file !== undefined && !block && isNowhere(workspace, file))
      workspace.warn(`There is no file ${file}. Check the path.`);
    return { primer: PRIMER, activeTasks: block };
  },
});

/** Hears what an agent has just done, from its hook or plugin, and gives what it should now be told. */
export const hook = operation({
  name: "hook",
  callers: EVERYONE,
  input: (z) => ({
    host: z.string(),
    /** The agent's own id for the conversation, and for the subagent within it. */
    session: z.string(),
    subagent: z.string().optional(),
    transcript: z.string().optional(),
    pid: z.int().optional(),
    starting: z.boolean().optional(),
    toolInput: z.unknown().optional(),
  }),
  async run(context, { host, session, subagent, transcript, pid, starting, toolInput }) {
    const { workspace, caller } = context;
    // Its files, processes and sessions are on another machine.
    if (caller.isRemote) return "";
    const own = host === "opencode" ? openCodeCaller(workspace, session).caller.conversation : `${host}:${session}`;
    const main = caller.role === "person" ? own : caller.conversation;
    const conversation = subagent ? `${main}/${subagent}` : main;
    const origin = subagent || pid === undefined ? {} : { host, transcript, process: markOf(identify(pid)) };
    const told = await notice(context, { ...origin, conversation, starting, toolInput });
    return [told, describeEnds(await newsFor(context, conversation))].filter(Boolean).join("\n\n");
  },
});
