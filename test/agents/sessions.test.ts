import { EventEmitter, once } from "node:events";
import { expect, onTestFinished, test } from "vitest";
import { stringify } from "yaml";
import { sessionIn, taskIn } from "../support/mcp.ts";
import { project } from "../support/repo.ts";
import { CHILD, puppet, serveOpenCode } from "./puppet.ts";

const OPENING = `The oldest fact is heron. ${"Some padding here. ".repeat(400)}`;
const NEVER = new Promise(() => {});

const configure = (repo, settings) => repo.write(".coppice/config.yaml", stringify(settings));
const said = (text) => ({ parts: [{ type: "text", text }] });

/** Each starts a conversation in the real OpenCode, whose tools then come from that host. */
const HOSTS = [
  {
    host: "the MCP server",
    prefix: "coppice_",
    depth: 1,
    async open(repo) {
      const { id } = repo.json("bg", "start", OPENING, "--agent", "opencode");
      onTestFinished(() => void repo.run("bg", "cancel", id));
    },
  },
  {
    host: "the OpenCode plugin",
    prefix: "",
    depth: 0,
    async open(repo) {
      const api = await serveOpenCode(repo);
      await api(`/session/${(await api("/session", {})).id}/prompt_async`, said(OPENING));
    },
  },
];

test.each(HOSTS)("$host keeps the contract of the tools", async ({ prefix, depth, open }) => {
  const repo = project();
  const limits = { maxSessionDepth: depth + 1 };
  configure(repo, limits);
  const tool = (name, args = {}) => ({ name: prefix + name, arguments: args });
  const agent = await puppet(repo, "opencode", ({ text }) => {
    if (text.endsWith("Hang")) return NEVER;
    if (text.endsWith("Delegate")) return tool("background_task", { prompt: "Deeper" });
    return text.endsWith("Again") ? "Second answer." : "First answer.";
  });
  let [parent] = await Promise.all([agent.asked(), open(repo)]);
  async function act(reply) {
    parent = await agent.reply(reply);
    return parent.results.at(-1);
  }
  const call = (name, args?) => act(tool(name, args));
  const launch = (prompt, more = {}) =>
    call("background_task", { description: "Job", prompt: `${CHILD} ${prompt}`, ...more });
  async function finish(launched) {
    const output = await call("background_output", { session_id: sessionIn(launched), wait: 50 });
    return output.includes("running: Job") ? finish(launched) : output;
  }

  expect(parent.tools.filter((name) => /_task$/.test(name)).sort()).toEqual(
    ["add", "background", "claim", "complete", "get", "update"].map((verb) => `${prefix}${verb}_task`),
  );
  const task = taskIn(await call("add_task", { title: "Plant ash" }));
  expect(await call("complete_task", { task_id: task, resolution: "Planted" })).toContain(`Completed ${task}`);

  // A new session starts from nothing, and cannot delegate past the limit.
  const spawned = await launch("Remember otter. Delegate");
  const id = sessionIn(spawned);
  expect(await finish(spawned)).toContain(`${id} finished: Job\n\nFirst answer.`);
  expect(agent.children.at(-1).text).not.toContain("heron");
  expect(agent.children.at(-1).results[0]).toContain("maxSessionDepth");

  expect(await launch("Again", { resume: id, fork: true })).toMatch(/not both\. fork starts.*resume continues/);
  expect(await finish(await launch("Again", { resume: id }))).toContain("Second answer.");
  expect(agent.children.at(-1).text).toMatch(/otter[\s\S]*First answer\.[\s\S]*Again/);

  await act(parent.run("echo HEAD$((1+1)); seq 1000 1900; echo TAIL$((2+2))"));
  await act(parent.write(repo.path("newest.txt"), "The newest fact is badger"));
  const asked = agent.children.length;
  const forked = await launch("Carry on", { fork: true });
  expect(forked).toMatch(/^Forked s-.*\nIt was given \d+ messages.*1 long tool result cut/);
  // The estimate, which would hide a tokenizer that failed to load, is nearly twice as high.
  expect(Number(/about (\d+) tokens/.exec(forked)[1])).toBeLessThan(3600);
  await finish(forked);
  const [whole, ...more] = agent.children.slice(asked);
  expect(more).toEqual([]);
  expect(JSON.stringify(whole.messages)).toMatch(
    /heron.*earlier characters cut.*TAIL4.*badger.*You are a fork.*Carry on/,
  );
  expect(whole.text).not.toMatch(/HEAD2|interrupted/);

  configure(repo, { ...limits, forkTokens: 1900 });
  const hanging = agent.childAsked();
  const short = sessionIn(await launch("Hang", { fork: true }));
  const { messages } = await hanging;
  expect(JSON.stringify(messages)).toMatch(/badger.*without the oldest/);
  expect(JSON.stringify(messages)).not.toContain("heron");
  expect(messages.find(({ role }) => role !== "system").role).toBe("user");

  configure(repo, { ...limits, maxSessions: depth + 1 });
  expect(await launch("One too many", { fork: true })).toContain("maxSessions");
  expect(await call("background_cancel", { session_id: short })).toContain(`${short} (forked) cancelled`);
  expect((await call("background_list")).split("\n").slice(0, 3)).toEqual([
    `${short} (forked) cancelled: Job`,
    `${sessionIn(forked)} (forked) finished: Job`,
    `${id} (resumed) finished: Job`,
  ]);
  expect(parent.text).toMatch(/heron[\s\S]*HEAD2/);
  expect(repo.read("newest.txt")).toContain("badger");
  expect(repo.json("bg", "output", id, "--full")).toMatchObject({
    turns: 2,
    usage: { costUsd: expect.any(Number) },
    transcript: expect.arrayContaining([expect.objectContaining({ type: "message", text: "Second answer." })]),
  });
});

test("the plugin shows a file's tasks, wakes an idle parent once, and leaves no fork that was refused", async () => {
  const repo = project({ "ash.ts": "export function plant() {}\n" });
  const task = repo.add("Plant ash", "--at", "ash.ts");
  const model = new EventEmitter();
  const answer = once(model, "answer");
  const agent = await puppet(repo, "opencode", async () => (await answer)[0]);
  const api = await serveOpenCode(repo);
  const { id } = await api("/session", {});
  const first = agent.asked();
  const turn = api(`/session/${id}/message`, { ...said("Begin"), model: { providerID: "mock", modelID: "other" } });
  expect(JSON.stringify((await first).messages)).toContain("keeps its tasks in Coppice");
  const call = async (name, args) => (await agent.reply({ name, arguments: args })).results.at(-1);

  expect(await call("read", { filePath: repo.path("ash.ts") })).toContain(
    `ACTIVE TASKS (Current File):\n- [ ] Plant ash (ID: ${task})`,
  );
  expect(await call("add_task", { title: "Stake it" })).toContain("anchored to ash.ts");
  expect(await call("background_task", { prompt: "Go", agent: "nobody" })).toContain("Choose from build");
  configure(repo, { maxSessions: 0 });
  expect(await call("background_task", { prompt: "Go", fork: true })).toContain("maxSessions");
  expect(await api("/session")).toHaveLength(1);

  configure(repo, {});
  const child = sessionIn(await call("background_task", { description: "Job", prompt: CHILD }));
  const woken = agent.reply("I will wait.");
  await turn;
  model.emit("answer", { status: 400, error: { type: "invalid_request_error", message: "No such luck" } });
  expect(await woken).toMatchObject({
    model: "other",
    text: expect.stringContaining(`${child} failed: Job\nNo such luck`),
  });
  expect(await call("list_tasks", {})).not.toContain(child);
  expect(agent.children[0].model).toBe("other");
});

test("the plugin forks a compacted conversation from its summary", async () => {
  const repo = project();
  const agent = await puppet(repo, "opencode");
  const api = await serveOpenCode(repo);
  const { id } = await api("/session", {});
  for (const text of [OPENING, "Two", "Three", "Four"]) {
    await api(`/session/${id}/message`, { ...said(text), noReply: true });
  }
  await api(`/session/${id}/summarize`, { providerID: "mock", modelID: "m" });
  const [parent] = await Promise.all([agent.asked(), api(`/session/${id}/prompt_async`, said("Five"))]);
  const fork = { name: "background_task", arguments: { prompt: CHILD, fork: true } };
  const [child] = await Promise.all([agent.childAsked(), agent.reply(fork)]);

  // "A title" is what the scripted model gives for a summary.
  expect(parent.text).toContain("A title");
  expect(child.text.slice(0, parent.text.length)).toBe(parent.text);
  expect(child.text).toMatch(/You are a fork[^\n]*\n\[child\]$/);
});
