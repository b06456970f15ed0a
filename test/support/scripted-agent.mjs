// An Agent Client Protocol program that follows a script in place of a model. `scripted-agent.ts` describes scripts.
import { execSync, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { createInterface } from "node:readline";

const { turns, capabilities = { sessionCapabilities: { resume: {} } }, errors = {} } = JSON.parse(process.env.SCRIPT);
const state = { received: [] };
let cancel;

/** JSON-RPC by hand, since the SDK takes longer to load than most tests take to run. */
function connect(input, output, handle) {
  const waiting = new Map();
  const send = (message) => output.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  createInterface({ input }).on("line", async (line) => {
    const { id, method, params, result, error } = JSON.parse(line);
    if (!method) return waiting.get(id)?.(result ?? error);
    const reply = await handle(method, params);
    if (id !== undefined) send({ id, ...reply });
  });
  const request = (method, params) =>
    new Promise((settle) => {
      const id = randomUUID();
      waiting.set(id, settle);
      send({ id, method, params });
    });
  return { send, request };
}

const update = (update) => client.send({ method: "session/update", params: { sessionId: state.sessionId, update } });
const say = (text) => update({ sessionUpdate: "agent_message_chunk", content: { type: "text", text } });
const stop = (stopReason) => ({ result: { stopReason, usage: state.usage } });

/** Announces a call, asks for permission by its id alone, and acts if allowed. */
async function useTool(call, act) {
  const toolCallId = randomUUID();
  update({ sessionUpdate: "tool_call", toolCallId, status: "pending", ...call });
  const options = ["allow_always", "allow_once", "reject_once"].map((kind) => ({ optionId: kind, name: kind, kind }));
  const params = { sessionId: state.sessionId, toolCall: { toolCallId }, options };
  const allowed = (await client.request("session/request_permission", params)).outcome.optionId === "allow_once";
  const content = [
    { type: "content", content: { type: "text", text: allowed ? `${(await act()) ?? ""}` : "Refused" } },
  ];
  update({ sessionUpdate: "tool_call_update", toolCallId, status: allowed ? "completed" : "failed", content });
}

async function callMcp(name, args) {
  const [{ command, args: argv, env }] = state.mcpServers;
  const variables = Object.fromEntries(env.map(({ name, value }) => [name, value]));
  const child = spawn(command, argv, { env: { ...process.env, ...variables }, stdio: ["pipe", "pipe", "inherit"] });
  const server = connect(child.stdout, child.stdin, () => ({ result: {} }));
  const clientInfo = { name: "scripted", version: "1" };
  await server.request("initialize", { protocolVersion: "2025-06-18", capabilities: {}, clientInfo });
  server.send({ method: "notifications/initialized" });
  const result = await server.request("tools/call", { name, arguments: args });
  child.stdin.end();
  return result.content?.map(({ text }) => text).join("\n") ?? result.message;
}

/** A step that returns a reply ends the turn. */
const steps = {
  say: (text) => void say(text),
  update: (value) => void update(value),
  report: () => void say(JSON.stringify(state.received)),
  write: (path, { text = "" }) =>
    useTool({ title: `Write ${path}`, kind: "edit", locations: [{ path }] }, () => {
      mkdirSync(dirname(resolve(path)), { recursive: true });
      writeFileSync(path, text);
    }),
  run: (command) => useTool({ title: command, kind: "execute" }, () => execSync(command)),
  call: (tool, { args = {} }) =>
    useTool({ title: `mcp__${state.mcpServers[0].name}__${tool}`, kind: "other" }, () => callMcp(tool, args)),
  spend({ costUsd, ...tokens }) {
    state.usage = tokens;
    if (costUsd)
      update({ sessionUpdate: "usage_update", used: 1, size: 2, cost: { amount: costUsd, currency: "USD" } });
  },
  stdout: (text) => void process.stdout.write(text),
  stderr: (text) => void process.stderr.write(text),
  async flood(chunks) {
    for (let sent = 0; sent < chunks; sent++) if (!say("x".repeat(50_000))) await once(process.stdout, "drain");
  },
  hang: (how) =>
    new Promise((settle) => {
      setInterval(() => {}, 1000);
      if (how === "until cancelled") cancel = () => settle(stop("cancelled"));
    }),
  exit: (status) => process.exit(status),
  fail: (error) => ({ error: { code: -32603, ...error } }),
  stop,
};

async function prompt({ prompt: [{ text }] }) {
  state.usage = undefined;
  // A turn for any prompt is not taken again when Coppice asks whether it has finished.
  const turn = turns.find(({ when }) => (when ? text.includes(when) : !text.startsWith("You have not said")));
  for (const step of turn?.steps ?? []) {
    const [[name, value]] = Object.entries(step);
    const reply = await steps[name](value, step);
    if (reply) return reply;
  }
  return stop("end_turn");
}

function open({ sessionId = randomUUID(), mcpServers }) {
  Object.assign(state, { sessionId, mcpServers });
  const options = [{ value: "m-1", name: "Small" }];
  const model = { id: "model", name: "Model", category: "model", type: "select", currentValue: "m-1", options };
  return { result: { sessionId, configOptions: [model] } };
}

const methods = {
  initialize: () => ({ result: { protocolVersion: 1, agentCapabilities: capabilities } }),
  "session/new": open,
  "session/resume": open,
  "session/load"(params) {
    const reply = open(params);
    say("Replayed history.");
    return reply;
  },
  "session/prompt": prompt,
  "session/cancel": () => cancel?.(),
};

const client = connect(process.stdin, process.stdout, (method, params) => {
  state.received.push({ method, params });
  return errors[method] ? { error: errors[method] } : (methods[method]?.(params) ?? { result: {} });
});
