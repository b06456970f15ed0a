import * as z from "zod";
import type { Caller } from "../../model/caller.ts";
import { STATUSES } from "../../model/task.ts";

const text = z.string().optional();
const texts = z.array(z.string()).optional();
const ownTask = text.describe("Default: yours");
const priority = z.number().optional().describe("0 (urgent) to 4");
const page = z.number().optional();

/** Every word here is sent to the model with each request, so a test holds the whole list to a budget. */
export const TOOLS = {
  add_task: {
    description: "Record work to do. It is anchored to the code you are working on unless you give `at`.",
    input: {
      title: z.string(),
      description: text,
      parent_id: text,
      depends_on: texts,
      at: texts.describe("PATH, PATH:LINE, PATH:FROM-TO or PATH#Symbol; [] for none"),
      priority,
      labels: texts,
      verify: text.describe("Command that passes once it is done"),
    },
  },
  list_tasks: {
    description: "List unfinished tasks, by default those in the file you are working on.",
    readOnly: true,
    input: {
      file_path: text.describe('File or folder; "." for all tasks'),
      status: z.enum(["ready", ...STATUSES, "all"]).optional(),
      parent_id: text,
      query: text,
      page,
    },
  },
  get_task: {
    description: "Read a task, its notes and its code as that is now.",
    readOnly: true,
    input: { task_id: ownTask, page },
  },
  claim_task: {
    description: "Take a task and read it. With no id, the best ready one. Claim again to renew.",
    input: { task_id: text },
  },
  update_task: {
    description: "Change a task or add a note. depends_on and at add to what it has.",
    input: {
      task_id: ownTask,
      title: text,
      description: text,
      priority,
      depends_on: texts,
      at: texts,
      note: text,
      status: z.enum(["open", "blocked", "cancelled"]).optional().describe("Say why in note"),
    },
  },
  complete_task: {
    description: "Finish a task. In a run this submits it, and it is done once its checks pass.",
    input: { task_id: ownTask, resolution: text.describe("What you did") },
  },
  ask_person: {
    description: "Ask rather than guess at what only a person can decide. Then stop; you will be given the answer.",
    input: { question: z.string(), options: texts, task_id: ownTask },
  },
  review_task: {
    description: "Give your verdict on the change. A rejection needs feedback.",
    input: { task_id: text, verdict: z.enum(["accept", "reject"]), feedback: text },
  },
  background_task: {
    description:
      "Start an agent in the background. Returns at once; you are told when it ends. fork gives a new session a copy of your conversation; resume continues an earlier session's own. Never both.",
    input: {
      description: text.describe("A few words"),
      prompt: z.string(),
      agent: text,
      resume: text.describe("Session id"),
      fork: z.boolean().optional(),
    },
  },
  background_output: {
    description: "Read a session's result or progress.",
    readOnly: true,
    input: { session_id: z.string(), wait: z.number().optional().describe("Seconds, up to 50"), page },
  },
  background_list: { description: "List background sessions.", readOnly: true, input: { page } },
  background_cancel: { description: "Stop a session.", input: { session_id: z.string() } },
} satisfies Record<string, Definition>;

interface Definition {
  description: string;
  readOnly?: boolean;
  input: z.ZodRawShape;
}

export type ToolName = keyof typeof TOOLS;
export type BackgroundToolName = Extract<ToolName, `background_${string}`>;
export type ToolInput<Name extends ToolName> = z.infer<z.ZodObject<(typeof TOOLS)[Name]["input"]>>;

/** A tool as MCP lists it. */
export interface ToolListing {
  name: ToolName;
  description: string;
  inputSchema: { type: "object" };
  annotations?: { readOnlyHint: true };
}

export function toolsFor({ role, isRemote }: Pick<Caller, "role" | "isRemote">): ToolName[] {
  if (role === "review") return ["list_tasks", "get_task", "add_task", "review_task"];
  if (role === "plan") return ["list_tasks", "get_task", "add_task", "update_task"];
  return (Object.keys(TOOLS) as ToolName[]).filter(
    (name) => name !== "review_task" && !(isRemote && isBackgroundTool(name)),
  );
}

export function isBackgroundTool(name: string): name is BackgroundToolName {
  return name.startsWith("background_");
}

export function describeTool(name: ToolName): ToolListing {
  const { description, input, readOnly }: Definition = TOOLS[name];
  const { $schema: _, ...schema } = z.toJSONSchema(z.object(input), { io: "input" });
  const annotations = readOnly ? { annotations: { readOnlyHint: true as const } } : {};
  return { name, description, inputSchema: { ...schema, type: "object" }, ...annotations };
}
