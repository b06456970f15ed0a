import { appendFileSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { sessionIn } from "../support/mcp.ts";
import { project } from "../support/repo.ts";
import { CHILD, puppet, startProgram } from "./puppet.ts";

/** Sets the agent up as a user would, starts its own command, and has it open a file that has a task. */
async function openFile(name, command, read, prepare = (_repo) => {}) {
  const repo = project({ "ash.ts": "export function plant() {}\n" });
  const task = repo.add("Plant ash", "--at", "ash.ts");
  const agent = await puppet(repo, name);
  repo.json("setup", name);
  prepare(repo);
  const asked = agent.asked();
  startProgram(repo, name, ...command, "The oldest fact is heron.");
  const first = await asked;
  expect(JSON.stringify(first.messages)).toContain("keeps its tasks in Coppice");
  const { messages } = await agent.reply(read(repo.path("ash.ts"), first));
  expect(JSON.stringify(messages)).toContain(`- [ ] Plant ash (ID: ${task})`);
  const call = async (tool, args) => {
    // Claude Code lists a server's tools only on request.
    const offered = first.tools.find((each) => each?.endsWith(tool)) ?? `mcp__coppice__${tool}`;
    return (await agent.reply({ name: offered, arguments: args })).results.at(-1);
  };
  return { repo, agent, call, first };
}

test("Claude Code is shown a file's tasks, forks its own transcript, and is told once of the fork's end", async () => {
  const read = (file_path) => ({ name: "Read", arguments: { file_path } });
  // Newer models are sent a hook's words as a system message in mid-conversation, which the scripted model drops.
  const command = ["--model=claude-sonnet-4-5", "--allowedTools=mcp__coppice,Bash", "-p"];
  const { repo, agent, call, first } = await openFile("claude", command, read);
  expect(await call("add_task", { title: "Stake it" })).toContain("anchored to ash.ts");
  await agent.reply(first.run("echo HEAD$((1+1)); seq 1000 1900; echo TAIL$((2+2))"));

  const id = sessionIn(await call("background_task", { description: "Job", prompt: `${CHILD} Carry on`, fork: true }));
  expect(await repo.start("bg", "output", id, "--wait").ended).toMatchObject({ status: 0 });

  const [{ text }] = agent.children;
  expect(text).toMatch(
    /heron[\s\S]*function plant[\s\S]*earlier characters cut[\s\S]*TAIL4[\s\S]*background_task[\s\S]*You are a fork/,
  );
  expect(text).not.toContain("HEAD2");
  await agent.reply(first.run("true"));
  const { messages } = await agent.reply(first.run("coppice bg list"));
  expect(JSON.stringify(messages).split(`Background session ${id} (forked) finished`)).toHaveLength(2);
});

test("Gemini CLI is shown a file's tasks, and is told that it cannot be forked", async () => {
  const read = (file_path) => ({ name: "read_file", arguments: { file_path } });
  const trust = (repo) =>
    writeFileSync(`${repo.env.HOME}/.gemini/trustedFolders.json`, JSON.stringify({ [repo.dir]: "TRUST_FOLDER" }));
  const { call } = await openFile("gemini", ["--yolo", "-p"], read, trust);
  expect(await call("add_task", { title: "Stake it" })).toContain("anchored to ash.ts");
  expect(await call("background_task", { prompt: "Go", fork: true })).toContain("no transcript");
});

test("Codex is shown a file's tasks, and has the server", async () => {
  const trust = (repo) =>
    appendFileSync(`${repo.env.HOME}/.codex/config.toml`, `\n[projects."${repo.dir}"]\ntrust_level = "trusted"\n`);
  // The flag stands in for a person's approval of the hooks that this test has just written.
  const command = ["exec", "--dangerously-bypass-hook-trust"];
  const { repo } = await openFile("codex", command, (path, { run }) => run(`cat ${path}`), trust);
  const lines = [];
  for await (const line of startProgram(repo, "codex", "mcp", "list")) lines.push(line);
  expect(lines.join("\n")).toMatch(/coppice +coppice +mcp .*enabled/);
});
