import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { createRequire } from "node:module";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { onTestFinished } from "vitest";
import { startBoard } from "./board.ts";
import { mcpClient } from "./mcp.ts";
import { CLI, Repo } from "./repo.ts";
import { gate } from "./run.ts";

export const NO_SQLITE = { NODE_OPTIONS: `--require ${JSON.stringify(join(import.meta.dirname, "no-sqlite.cjs"))}` };

/** The built library in this process, for quick looks at the store. */
export async function openLibrary(repo, options = {}) {
  const library = await createRequire(CLI)("./index.cjs").openProject(repo.dir, options);
  onTestFinished(() => library.close());
  return library;
}

/** A shell agent that stops at once. When it is `reached`, `agent` runs commands in its folder with its environment. */
export function heldAgent(out) {
  const stop = gate();
  const dump = `"${process.execPath}" -p 'JSON.stringify([process.cwd(), process.env])' > "$OUT/agent.json"`;
  return {
    exec: `${dump}; ${stop.wait}`,
    async reached() {
      const release = await stop.reached();
      const [dir, env] = JSON.parse(out.read("agent.json"));
      // Whatever has this variable is ended with the turn, along with its process group, which here is the test's.
      return { agent: new Repo(dir, { ...env, ...NO_SQLITE, COPPICE_GROUP: undefined }), release };
    },
  };
}

/** One request, in the words of each host that has any for it. */
export interface Request {
  command: string[];
  operation: [name: string, input: object];
  library?: [method: string, ...args: unknown[]];
  tool?: [name: string, args: object];
  board?: [route: string, input: object];
}

/** A tool's failure has words and no code. */
export type Reply = { value?: unknown; error?: { code?: string; message: string } };
export type Host = (request: Request) => Promise<Reply> | undefined;

/** Each gives undefined for a request that it has no words for. */
export async function hostsFor(caller, actor?: string): Promise<Record<string, Host>> {
  const as = actor === undefined ? [] : ["--as", actor];
  const operations = lineServer(caller, CLI, "operations", ...as);
  const program = lineServer(caller, join(import.meta.dirname, "library-host.mjs"), ...as.slice(1));
  const mcp = await mcpClient(caller, actor === undefined ? {} : { COPPICE_ACTOR: actor });
  return {
    async command({ command }) {
      const { status, stdout, stderr } = await caller.start("--json", ...as, ...command).ended;
      return status === 0 ? { value: JSON.parse(stdout) } : JSON.parse(stderr.trim().split("\n").at(-1));
    },
    plugin: ({ operation: [operation, input] }) => operations({ operation, input }),
    library: ({ library }) => library && program({ method: library[0], args: library.slice(1) }),
    tools: ({ tool }) =>
      tool && mcp.call(...tool).then(({ text, isError }) => (isError ? { error: { message: text } } : { value: text })),
  };
}

export async function boardHost(repo): Promise<Host> {
  const { url } = await startBoard(repo);
  async function post(route, input) {
    const response = await fetch(new URL(`/api/${route}${url.search}`, url), {
      method: "POST",
      body: JSON.stringify(input),
    });
    return response.ok ? { value: await response.json() } : response.json();
  }
  return ({ board }) => board && post(...board);
}

function lineServer({ dir, env }, ...args) {
  const child = spawn(process.execPath, args, { cwd: dir, env, stdio: ["pipe", "pipe", "inherit"] });
  onTestFinished(() => void child.kill("SIGKILL"));
  const replies = new EventEmitter().setMaxListeners(0);
  createInterface({ input: child.stdout }).on("line", (line) => replies.emit(JSON.parse(line).id, JSON.parse(line)));
  const ended = once(child, "close").then(() => [{ error: { code: "ended", message: `${args[0]} ended` } }]);
  let sent = 0;
  return async (call) => {
    const id = ++sent;
    child.stdin.write(`${JSON.stringify({ ...call, id })}\n`);
    return (await Promise.race([once(replies, `${id}`), ended]))[0];
  };
}

export const show = (id): Request => ({
  command: ["show", id],
  operation: ["show", { ids: [id] }],
  library: ["show", id],
  tool: ["get_task", { task_id: id }],
});

export const note = (id, text = "Seen"): Request => ({
  command: ["note", id, text],
  operation: ["note", { id, text }],
  library: ["note", id, text],
  tool: ["update_task", { task_id: id, note: text }],
});

export const add = (title, parent?): Request => ({
  command: ["add", title, ...(parent ? ["--parent", parent] : [])],
  operation: ["add", { title, parent }],
  library: ["add", { title, parent }],
  tool: ["add_task", { title, parent_id: parent }],
});

export const edit = (id, field, value): Request => ({
  command: ["edit", id, value === null ? `--no-${field}` : `--${field}=${value}`],
  operation: ["edit", { ids: [id], change: { [field]: value } }],
  library: ["edit", id, { [field]: value }],
  tool: ["kind", "parent"].includes(field) ? undefined : ["update_task", { task_id: id, [field]: value }],
});

export const dep = (how, id, blocker): Request => ({
  command: ["dep", how, id, blocker],
  operation: [`dep ${how}`, { id, blockers: [blocker] }],
  library: [how === "add" ? "addDependency" : "removeDependency", id, blocker],
  tool: how === "add" ? ["update_task", { task_id: id, depends_on: [blocker] }] : undefined,
});

export const anchor = (how, id, at): Request => ({
  command: ["anchor", how, id, at],
  operation: ["anchor", { id, how, anchors: [at] }],
  tool: how === "add" ? ["update_task", { task_id: id, at: [at] }] : undefined,
});

export const claim = (id): Request => ({
  command: ["claim", id],
  operation: ["claim", { id }],
  library: ["claim", id],
  tool: ["claim_task", { task_id: id }],
});

export function move(verb, id, message = "Because"): Request {
  const update = (status) => ["update_task", { task_id: id, status, note: message }];
  const verdict = ["review_task", { task_id: id, verdict: verb, feedback: message }];
  const done = ["complete_task", { task_id: id, resolution: message }];
  return {
    command: [verb, id, "-m", message],
    operation: ["move", { ids: [id], verb, message }],
    library: ["transition", id, verb, { message }],
    tool: { done, accept: verdict, reject: verdict, block: update("blocked"), cancel: update("cancelled") }[verb],
    board: ["move", { id, verb, message }],
  };
}

export const force = (verb, id): Request => ({
  command: [verb, id, "--force"],
  operation: ["move", { ids: [id], verb, force: true }],
  library: ["transition", id, verb, { force: true }],
});

export const promote = (id): Request => ({
  command: ["promote", id],
  operation: ["promote", { ids: [id] }],
  library: ["promote", id],
});

export const remove = (id, force = false): Request => ({
  command: ["rm", id, ...(force ? ["--force"] : [])],
  operation: ["rm", { ids: [id], force }],
  library: ["remove", id, { force }],
});

export const run = (): Request => ({
  command: ["run", "--exec", "true"],
  operation: ["run", { exec: "true" }],
  library: ["run", { exec: "true" }],
});
