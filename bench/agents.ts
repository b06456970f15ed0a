import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import type { Task } from "../src/model/task.ts";
import { recordedHistory } from "../src/work/sessions/fork/recorded.ts";
import { tokenCounter } from "../src/work/sessions/fork/tokens.ts";
import { trimHistory } from "../src/work/sessions/fork/trim.ts";
import { writeBacklog } from "./backlog/formats.ts";
import { report, timed } from "./report.ts";
import { CLI, coppice, median, newProject, scratch, time, timeOfNode } from "./support.ts";

const TASKS = 10_000;
const ROUNDS = 21;
/** Of `node -e 0`. */
const ONE_TASK = 0.25;

export async function run(): Promise<void> {
  await warmCalls();
  await forks();
}

async function warmCalls(): Promise<void> {
  console.log(`Warm MCP calls on ${TASKS.toLocaleString("en")} tasks, against node -e 0`);
  const cwd = newProject();
  coppice(cwd, "import", writeBacklog(TASKS));
  const ready: Task[] = JSON.parse(coppice(cwd, "ready", "--json"));
  const another = () => ({ task_id: ready.pop()?.id });
  const client = new Client({ name: "bench", version: "1" });
  await client.connect(new StdioClientTransport({ command: process.execPath, args: [CLI, "mcp"], cwd }));

  const calls: [label: string, name: string, args: () => Record<string, unknown>, target?: number][] = [
    ["get_task", "get_task", another, ONE_TASK],
    ["claim_task, by id", "claim_task", another, ONE_TASK],
    ["claim_task, the best ready", "claim_task", () => ({})],
    ["list_tasks", "list_tasks", () => ({})],
    ["add_task", "add_task", () => ({ title: "A new task" })],
  ];
  for (const [label, name, args, target] of calls) {
    const [floors, times]: [number[], number[]] = [[], []];
    for (let round = 0; round < ROUNDS; round++) {
      floors.push(timeOfNode());
      const start = performance.now();
      const { isError, content } = await client.callTool({ name, arguments: args() });
      times.push(performance.now() - start);
      if (isError) throw new Error(JSON.stringify(content));
    }
    report(timed(`  ${label}`, median(times)), median(times) / median(floors), "x", target);
  }
  await client.close();
}

async function forks(): Promise<void> {
  console.log("Trimming a history to 100,000 tokens");
  const count = await tokenCounter();
  const timeFor = (megabytes: number) => {
    const path = join(scratch(), "transcript.jsonl");
    const output = "const total = items.reduce((sum, item) => sum + item.price, 0);\n".repeat(30);
    const line = (id: number) => `${JSON.stringify({ type: "tool", id: `${id}`, title: "read", output })}\n`;
    writeFileSync(path, Array.from({ length: (megabytes * 1e6) / line(0).length }, (_, id) => line(id)).join(""));
    const trim = () => trimHistory(recordedHistory(path), { forkTokens: 100_000, forkResultCharacters: 1500 }, count);
    return median(Array.from({ length: 5 }, () => time(trim)));
  };
  const [small, large] = [timeFor(1), timeFor(10)];
  report(`  10 MB (${large.toFixed(0)} ms) against 1 MB`, large / small, "x", 1.5);
}
