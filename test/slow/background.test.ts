import { rmSync } from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
import { mcpClient, sessionIn } from "../support/mcp.ts";
import { gate, isRunning, runJson, runProject } from "../support/run.ts";
import { scriptedAgent } from "../support/scripted-agent.ts";

function withAgent(turns, settings = {}) {
  const made = runProject({ agent: "helper", agents: { helper: scriptedAgent({ turns }) }, ...settings });
  onTestFinished(() => {
    for (const { id, status } of made.repo.json("bg", "list"))
      if (status === "running") made.repo.run("bg", "cancel", id);
  });
  return made;
}

const ECHO = { steps: [{ report: true }] };
const HANG = { when: "Hang", steps: [{ hang: "until cancelled" }] };
const ended = (repo, id) => JSON.parse(repo.run("bg", "output", id, "--wait", "--json").stdout);
/** What an `ECHO` agent was sent in its latest turn. */
const received = (repo, id, method) => JSON.parse(ended(repo, id).result).find((each) => each.method === method).params;
const promptOf = (repo, id) => received(repo, id, "session/prompt").prompt[0].text;

test("a session outlives its command, shows its progress, and is announced once", async () => {
  const stop = gate();
  const { repo } = withAgent([{ steps: [{ say: "Looking." }, { run: stop.wait }, { say: "Found \u001b[2Jit." }] }]);
  const { id, status } = repo.json("bg", "start", "Find the\nbug");
  expect(status).toBe("running");
  const goOn = await stop.reached();
  expect(repo.run("bg", "output", id.slice(2, 7)).stdout).toBe(
    `${id} running: Find the bug\n\nLooking.\n> ${stop.wait}\n`,
  );
  expect(repo.error("bg", "resume", id, "More").message).toContain("still running");

  await goOn();
  const reader = await mcpClient(repo);
  await reader.ask("background_output", { session_id: id, wait: 50 });
  expect(repo.run("bg", "list").stderr).toBe(`Background session ${id} finished: Find the bug\nFound it.\n`);
  expect(repo.run("bg", "list").stderr).toBe("");
  expect(repo.run("bg", "output", id, "--full").stdout).toMatch(/Find the\nbug[\s\S]*Looking[\s\S]*Found it/);
});

/** Each turn has an address of its own. */
const sameButForChannel = (request) => JSON.parse(JSON.stringify(request).replace(/line=[^&]+/, ""));

test("resuming continues the agent's conversation in the same folder with the same tools, and forking copies it", () => {
  const { repo } = withAgent([{ when: "Again", steps: [{ spend: { costUsd: 3 } }, ...ECHO.steps] }, ECHO]);
  const { id } = repo.json("bg", "start", "The password is swordfish", "-d", "First");
  const { sessionId } = received(repo, id, "session/prompt");
  const opened = received(repo, id, "session/new");
  for (const _turn of [2, 3]) {
    expect(repo.run("bg", "resume", id, "Again").stdout).toBe(`Resumed ${id} (helper): First\n`);
    expect(sameButForChannel(received(repo, id, "session/resume"))).toEqual(
      sameButForChannel({ ...opened, sessionId }),
    );
  }
  const parent = ended(repo, id);
  expect(parent).toMatchObject({ turns: 3, usage: { costUsd: 3 } });

  const { stdout } = repo.run("bg", "start", "What was it?", "--parent", id);
  expect(stdout).toMatch(/^Forked s-.*\nIt was given 6 messages/);
  expect(promptOf(repo, sessionIn(stdout))).toMatch(/swordfish[\s\S]*You are a fork[^\n]*\n\nWhat was it\?$/);
  expect(ended(repo, id)).toEqual(parent);
  expect(repo.run("bg", "list").stdout).toMatch(new RegExp(`^${id} \\(resumed\\) .*\\ns-\\w+ \\(forked\\) +finished`));
  expect(repo.json("bg", "list")).toMatchObject([
    { forked: false, resumed: true },
    { forked: true, resumed: false, parent: id },
  ]);
});

test("a launch that cannot be made says why, and leaves no session", () => {
  const agents = { helper: scriptedAgent([]), absent: { command: ["no-such-program"] }, shell: { exec: "cat" } };
  const { repo } = withAgent([], { agents });
  expect(repo.error("bg", "start", "Go", "--fork").message).toMatch(/no transcript.*nothing was started/);
  expect(repo.error("bg", "resume", "s-1", "Go", "--fork")).toMatchObject({
    status: 2,
    message: /fork starts.*resume/,
  });
  expect(repo.error("bg", "resume", "s-1", "Go").code).toBe("not_found");
  expect(repo.error("bg", "start", " ").code).toBe("usage");
  expect(repo.error("bg", "start", "Go", "--agent", "absent").code).toBe("agent_missing");
  expect(repo.json("bg", "list")).toEqual([]);

  const { id } = repo.json("bg", "start", "Echo $(this)", "--agent", "shell");
  expect(ended(repo, id).result).toBe("Echo $(this)");
  expect(repo.error("bg", "resume", id, "Go").message).toContain("no conversation");
  rmSync(repo.path(`.git/coppice/attempts/${id}.jsonl`));
  expect(repo.error("bg", "start", "Go", "--parent", id).message).toContain("no transcript");
  expect(repo.json("bg", "list")).toHaveLength(1);
});

test("a session whose process is killed shows as died, loses its agent, and can be resumed", async () => {
  const stop = gate();
  const note = `echo $PPID $(ps -o ppid= -p $PPID) > "$OUT/pids"; ${stop.wait}`;
  const { repo, out } = withAgent([{ when: "Wait", steps: [{ run: note }] }, { steps: [{ say: "Back." }] }]);
  const { id } = repo.json("bg", "start", "Wait");
  await stop.reached();
  const [agent, supervisor] = out.read("pids").trim().split(" ");
  process.kill(Number(supervisor), "SIGKILL");

  expect(repo.run("bg", "output", id, "--wait")).toMatchObject({
    status: 1,
    stdout: expect.stringContaining(`${id} died`),
  });
  expect(isRunning(agent)).toBe(false);
  repo.json("bg", "resume", id, "Go on");
  expect(ended(repo, id)).toMatchObject({ status: "finished", result: "Back." });
});

test("launches that race cannot pass the limit on live sessions, and cancelling frees a place", async () => {
  const { repo } = withAgent([HANG], { maxSessions: 2 });
  const launches = await Promise.all([1, 2, 3, 4].map(() => repo.start("bg", "start", "Hang").ended));
  expect(launches.map(({ status }) => status).sort()).toEqual([0, 0, 1, 1]);
  expect(launches.find(({ status }) => status).stderr).toContain("maxSessions");
  const [{ id }] = repo.json("bg", "list");
  expect(repo.json("bg", "cancel", id).status).toBe("cancelled");
  expect(repo.json("bg", "start", "Hang").status).toBe("running");
});

test("delegation stops at its depth, and cancelling a session cancels those that it started", async () => {
  const stop = gate();
  const delegate = (prompt) => ({ call: "background_task", args: { prompt } });
  const { repo } = withAgent([
    { when: "Well?", steps: [] },
    { when: "One", steps: [delegate("Two")] },
    { when: "Two", steps: [delegate("Three"), { run: stop.wait }] },
  ]);
  const { id } = repo.json("bg", "start", "One");
  await stop.reached();
  expect(ended(repo, id).status).toBe("finished");
  const [, child, ...deeper] = repo.json("bg", "list");
  expect([child, deeper]).toMatchObject([{ parent: id, depth: 2, status: "running" }, []]);
  expect(repo.run("bg", "output", child.id, "--full").stdout).toContain("2 levels deep (maxSessionDepth)");

  repo.json("bg", "cancel", id);
  expect(ended(repo, child.id).status).toBe("cancelled");
  repo.json("bg", "resume", id, "Well?");
  expect(repo.run("bg", "output", id, "--wait", "--full").stdout).toContain(`Background session ${child.id} cancelled`);
});

test("the output of a failed session says each thing once", async () => {
  const { repo } = withAgent([{ steps: [{ run: "true" }, { say: "Half of it" }, { stop: "max_tokens" }] }]);
  const { ask } = await mcpClient(repo);
  const id = sessionIn(await ask("background_task", { prompt: "Go" }));
  expect(await ask("background_output", { session_id: id, wait: 50 })).toBe(
    `${id} failed: Go\n\n> true\n\nThe agent ran out of tokens.\nHalf of it`,
  );
});

test("an MCP client observes each delegation, and its model is told of the end in its next answer only", async () => {
  const { repo } = withAgent([{ when: "Break", steps: [{ exit: 3 }] }, { steps: [{ say: "All well." }] }]);
  const { client, ask, call } = await mcpClient(repo);
  const events = [];
  client.setNotificationHandler("notifications/message", ({ params }) => void events.push(params.data));
  const seen = (count) => vi.waitUntil(() => events.length === count, 60_000);

  const id = sessionIn(await ask("background_task", { description: "Check", prompt: "Check it" }));
  await seen(2);
  expect(await ask("list_tasks")).toBe(`No tasks match.\n\nBackground session ${id} finished: Check\nAll well.`);
  expect(await ask("list_tasks")).toBe("No tasks match.");
  await call("background_task", { prompt: "Break" });
  await seen(4);
  await call("background_task", { prompt: "Go", fork: true });
  await seen(6);
  expect(events.filter((_, index) => index % 2 === 0)).toEqual(Array(3).fill({ type: "delegation.requested" }));
  expect(events.filter((_, index) => index % 2 === 1)).toMatchObject([
    { type: "delegation.finished", session: id },
    { type: "delegation.failed", reason: expect.stringContaining("status 3") },
    { type: "delegation.failed", reason: expect.stringContaining("no transcript") },
  ]);
});

test("an agent in a run forks itself into its worktree, and its sessions end with its turn", async () => {
  const stop = gate();
  const meet = stop.wait.replace("cat", "echo >");
  const { repo } = withAgent([
    { when: "You are a fork", steps: [{ write: "fork.txt" }, { call: "complete_task" }, { run: meet }, ...HANG.steps] },
    { steps: [{ call: "background_task", args: { prompt: "Help", fork: true } }, { run: stop.wait }] },
  ]);
  const task = repo.add("Plant a rowan");

  expect(runJson(repo, "--verify", "test -e fork.txt").status).toBe(0);

  const [{ id, ...session }] = repo.json("bg", "list");
  expect(session).toMatchObject({ status: "cancelled", forked: true, parent: repo.json("log", task).attempts[0].id });
  expect(repo.run("bg", "output", id, "--full").stdout).toMatch(new RegExp(`Plant a rowan[\\s\\S]*Submitted ${task}`));
  expect(repo.error("bg", "resume", id, "More").message).toContain("Start a new session");
});
