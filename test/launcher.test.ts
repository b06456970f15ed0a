import { EventEmitter, once } from "node:events";
import { expect, onTestFinished, test } from "vitest";
import { findAgent } from "../src/platform/agents/catalog.ts";
import { sendOverChannel } from "../src/platform/agents/channel.ts";
import { readAddress } from "../src/platform/agents/channel-address.ts";
import { execAgent } from "../src/platform/agents/exec.ts";
import { Launcher } from "../src/platform/agents/launcher.ts";
import { readTranscript } from "../src/platform/agents/transcript.ts";
import { Supervisor } from "../src/platform/process/supervisor.ts";
import { Sandbox } from "../src/platform/sandbox/sandbox.ts";
import { Repo, scratch } from "./support/repo.ts";
import { gate, isRunning, runProject } from "./support/run.ts";
import { scriptedAgent } from "./support/scripted-agent.ts";

const scripted = (script) => findAgent("scripted", { scripted: scriptedAgent(script) });

/** Each call over its channel is answered with who made it. */
function launch(agent) {
  const folder = new Repo(scratch());
  const supervisor = Supervisor.start(folder.path("state"), "test");
  const launcher = new Launcher(
    new Sandbox({ supervisor, settings: { sandbox: null, passEnv: [] } }),
    async (caller) => ({ value: caller }),
  );
  const events = new EventEmitter();
  const turn = launcher.launch({
    ...{
      agent,
      caller: { role: "session", conversation: "s-1" },
      place: { folder: folder.dir, readable: [] },
      prompt: "Begin",
    },
    ...{ idleMs: 100_000, totalMs: 100_000, signal: new AbortController().signal },
    transcript: folder.path("transcript"),
    onEvent: (event) => events.emit(event.type, event),
  });
  onTestFinished(async () => {
    turn.cancel();
    await turn.result;
    await launcher.close();
    supervisor.close();
  });
  return { turn, folder, events };
}

test("messages reach the agent in order before its turn ends, and one that comes later says so", async () => {
  const { turn, folder } = launch(scripted({ turns: [{ when: "Second", steps: [{ say: "Heard both" }] }] }));
  expect(await Promise.all([turn.send("First"), turn.send("Second")])).toEqual([true, true]);
  expect(await turn.result).toMatchObject({ outcome: "finished", detail: "Heard both" });
  const prompts = readTranscript(folder.path("transcript")).entries.filter(({ type }) => type === "prompt");
  expect(prompts.map(({ text }) => text)).toEqual(["Begin", "First", "Second"]);
  expect(await turn.send("Late")).toBe(false);
});

test("a turn that is cancelled reads no more messages", async () => {
  const { turn, events } = launch(scripted([{ say: "Working" }, { hang: "until cancelled" }]));
  await once(events, "message");
  const sent = turn.send("Unread");
  turn.cancel();
  expect((await turn.result).outcome).toBe("cancelled");
  expect(await sent).toBe(false);
});

test("a shell command takes no messages, and neither its processes nor its address outlive its turn", async () => {
  const stop = gate();
  const { turn, folder } = launch(
    execAgent(`sleep 600 & echo $! > pid; echo "$COPPICE_CHANNEL" > address; ${stop.wait}`),
  );
  const release = await stop.reached();
  const call = (input = {}) =>
    sendOverChannel(readAddress(folder.read("address").trim()).line, { operation: "show", input });
  expect(await call()).toEqual({
    value: { role: "session", conversation: "s-1", checkout: folder.dir, isUnconfined: true },
  });
  const sent = turn.send("Unread");
  await release();

  expect((await turn.result).outcome).toBe("finished");
  expect(await sent).toBe(false);
  expect(isRunning(folder.read("pid"))).toBe(false);
  expect(await call("x".repeat(4_000_000))).toMatchObject({ error: { code: "stale" } });
  await expect(call("x".repeat(5_000_000))).rejects.toMatchObject({ code: "limit_exceeded" });
});

test.each([
  ["planner", ["plan", "Add search"]],
  ["session", ["bg", "start", "Look around"]],
])("a %s's agent does not outlive kill -9 of the process that started it", async (_, command) => {
  const stop = gate();
  // It neither reads nor writes, so it would not notice by itself that its pipes had closed.
  const agent = { exec: `echo $$ $PPID > "$OUT/pids"; ${stop.wait}` };
  const { repo, out } = runProject({ agent: "agent", agents: { agent } });
  repo.start(...command);
  await stop.reached();
  const [pid, starter] = out.read("pids").trim().split(" ");
  expect(isRunning(pid)).toBe(true);
  process.kill(Number(starter), "SIGKILL");
  await expect.poll(() => isRunning(pid), { timeout: 20_000 }).toBe(false);
});
