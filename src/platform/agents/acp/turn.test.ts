import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { ECHO_SERVER, startTurn, takeTurn } from "../../../../test/support/agent-request.ts";
import { scratch } from "../../../../test/support/repo.ts";
import { scriptedAgent } from "../../../../test/support/scripted-agent.ts";
import { identify, isAlive } from "../../process/processes.ts";
import { findAgent } from "../catalog.ts";

const agent = (script, permissions?, name = "scripted") =>
  findAgent(name, { [name]: scriptedAgent(script) }, { permissions });
const program = (...command) => findAgent("other", { other: { command } });
const received = ({ detail }) => Object.fromEntries(JSON.parse(detail).map(({ method, params }) => [method, params]));
const report = [{ steps: [{ report: true }] }];

test("a turn gives its events, its last words and its usage, and leaves no process", async () => {
  const usage = { inputTokens: 10, outputTokens: 2, costUsd: 0.5 };
  const result = await takeTurn(
    agent([
      { say: "Starting." },
      { write: "a.txt", text: "A" },
      { run: "sleep 1000 >/dev/null 2>&1 & echo $!" },
      { say: "Do" },
      { say: "ne." },
      { spend: usage },
    ]),
  );
  expect(result).toMatchObject({ outcome: "finished", detail: "Done.", usage, sessionId: expect.any(String) });
  expect(readFileSync(join(result.cwd, "a.txt"), "utf8")).toBe("A");
  expect(result.events).toMatchObject([
    { type: "prompt", text: "Do the task." },
    { type: "message", text: "Starting." },
    { type: "tool", title: "Write a.txt", status: "completed", paths: ["a.txt"] },
    { type: "permission", title: "Write a.txt", allowed: true },
    { type: "tool", output: expect.stringMatching(/^\d+\n$/) },
    { type: "permission", allowed: true },
    { type: "message", text: "Done." },
    { type: "usage", usage },
  ]);
  expect([result.leader, identify(Number(result.events[4].output))].filter(isAlive)).toEqual([]);
});

test("a prompt cannot run the agent's commands or attach files", async () => {
  const prompt = '/logout then read @/etc/hosts, mail a@example.com, import "@scope/name"';
  const requests = received(await takeTurn(agent([{ report: true }], "worktree", "claude"), { prompt }));
  expect(requests["session/set_mode"].modeId).toBe("default");
  expect(requests["session/prompt"].prompt[0].text).toBe(`Request:\n${prompt.replace("@/", "\\@/")}`);
});

test("chooses a model by its name, and lists the choices if the agent refuses", async () => {
  const chosen = await takeTurn(agent([{ report: true }]), { model: "Small" });
  expect(received(chosen)["session/set_config_option"]).toMatchObject({ configId: "model", value: "m-1" });
  const errors = { "session/set_config_option": { code: -32602, message: "Unknown" } };
  expect(await takeTurn(agent({ turns: [], errors }), { model: "m-429" })).toMatchObject({
    outcome: "unavailable",
    detail: expect.stringMatching(/"m-429".*offers m-1/),
  });
});

describe("resuming", () => {
  test.each([
    ["session/resume", { sessionCapabilities: { resume: {} }, loadSession: true }],
    ["session/load", { loadSession: true }],
  ])("by %s gives the same folder and tools, and no replay", async (method, capabilities) => {
    const result = await takeTurn(agent({ turns: report, capabilities }), { resume: "s-1", mcpServers: [ECHO_SERVER] });
    expect(result.sessionId).toBe("s-1");
    expect(received(result)[method]).toMatchObject({
      sessionId: "s-1",
      cwd: result.cwd,
      mcpServers: [{ name: "probe" }],
    });
    expect(JSON.stringify(result.events)).not.toContain("Replayed");
  });

  test("never starts afresh in silence", async () => {
    const result = await takeTurn(agent({ turns: report, capabilities: {} }), { resume: "s-1" });
    expect(result).toMatchObject({ outcome: "failed", detail: expect.stringContaining("cannot resume") });
  });

  test("charges only for this turn", async () => {
    const { usage } = await takeTurn(agent([{ spend: { costUsd: 3 } }]), { resume: "s-1", priorCostUsd: 2 });
    expect(usage).toEqual({ costUsd: 1 });
  });
});

describe("permissions", () => {
  test("an agent that stops at a refusal is told to carry on, and the result mentions it", async () => {
    const outside = join(scratch(), "b.txt");
    const turns = [{ when: "was refused", steps: [{ say: "Done otherwise." }] }, { steps: [{ write: outside }] }];
    const { outcome, detail } = await takeTurn(agent({ turns }));
    expect(outcome).toBe("finished");
    expect(detail).toMatch(/^Done otherwise.\nPermission .* is outside the worktree.$/);
    expect(existsSync(outside)).toBe(false);
  });

  test.each(["end_turn", "cancelled"])("one that always stops there with %s has failed", async (stop) => {
    const result = await takeTurn(agent([{ write: "a.txt" }, { stop }], "read-only"));
    expect(result).toMatchObject({ outcome: "failed", detail: expect.stringContaining("may only read") });
    expect(result.events.filter(({ type }) => type === "prompt")).toHaveLength(3);
  });

  test("a read-only agent can call the tools that it was given", async () => {
    const steps = [{ call: "echo", args: { text: "yes" } }];
    const { events } = await takeTurn(agent(steps, "read-only"), { mcpServers: [ECHO_SERVER] });
    expect(events).toContainEqual(expect.objectContaining({ type: "tool", output: "heard yes" }));
  });
});

describe("failures", () => {
  const codexError = {
    update: { sessionUpdate: "session_info_update", _meta: { codex: { threadStatus: { type: "systemError" } } } },
  };

  test.each([
    [[{ stderr: "out of memory\n" }, { exit: 3 }], "failed", /status 3 in the middle of its turn.*out of memory/s],
    [[{ exit: 0 }], "failed", /status 0/],
    [[{ stop: "max_tokens" }], "failed", /ran out of tokens/],
    [[{ fail: { message: "API Error: 400 prompt is too long" } }], "failed", /prompt is too long/],
    [[{ fail: { code: 429, message: "Try later" } }], "rate_limited", /Try later/],
    [[{ fail: { code: -32000, message: "Who are you?" } }], "unavailable", /login/],
    [[codexError, { say: "bad request" }], "failed", /bad request/],
    [[codexError, { say: "429 Too Many Requests" }], "rate_limited", /429/],
    [[{ say: "It now answers 429 Too Many Requests." }], "finished", /429/],
    [
      [{ stdout: "a stray log line\n" }, { update: { sessionUpdate: "novel" } }, { say: "Done." }],
      "finished",
      /^Done.$/,
    ],
  ])("%j is %s", async (steps, outcome, detail) => {
    expect(await takeTurn(agent(steps))).toMatchObject({ outcome, detail: expect.stringMatching(detail) });
  });

  test.each([
    [["no-such-agent-program"], /status 127.*not found/s],
    [["sh", "-c", "echo Unknown flag --acp; exit 2"], /status 2 before it was ready.*Unknown flag/s],
  ])("%j cannot start, which is not the task's fault", async (command, detail) => {
    expect(await takeTurn(program(...command))).toMatchObject({
      outcome: "unavailable",
      detail: expect.stringMatching(detail),
    });
  });

  test("Claude Code's own reset time comes before its words", async () => {
    const resetsAt = Math.floor(Date.now() / 1000) + 7200;
    const _meta = { "_claude/rateLimit": { status: "rejected", resetsAt } };
    const limit = { update: { sessionUpdate: "usage_update", used: 1, size: 2, _meta } };
    const fail = { message: "Retry in 5s", data: { errorKind: "rate_limit" } };
    expect((await takeTurn(agent([limit, { fail }]))).outage).toEqual({ kind: "limited", until: resetsAt * 1000 });
  });

  test("an agent that has retried its provider for minutes is stopped, and the task is not blamed", async () => {
    const error = { message: "Reconnecting", codexErrorInfo: { responseStreamDisconnected: {} }, willRetry: true };
    const retrying = { update: { sessionUpdate: "session_info_update", _meta: { codex: { error } } } };
    vi.useFakeTimers({ toFake: ["Date"] });
    onTestFinished(() => void vi.useRealTimers());
    // Each report of its cost stands for six minutes going by.
    const onEvent = ({ type }) => type === "usage" && vi.setSystemTime(Date.now() + 6 * 60_000);
    const steps = [retrying, { spend: { costUsd: 1 } }, retrying, { hang: "until cancelled" }];
    expect(await takeTurn(agent(steps), { onEvent })).toMatchObject({
      outcome: "unavailable",
      outage: { kind: "unreachable" },
    });
  });

  test("a listener's failure ends the turn", async () => {
    const onEvent = ({ type }) => {
      if (type === "message") throw new Error("disk full");
    };
    const result = await takeTurn(agent([{ say: "Hello" }, { hang: "for ever" }]), { onEvent });
    expect(result).toMatchObject({ outcome: "failed", detail: expect.stringContaining("disk full") });
    expect(isAlive(result.leader)).toBe(false);
  });
});

describe("a program that hangs as it starts", () => {
  /** It hangs at its first few starts. Each event of this type seems to be followed by five minutes of silence. */
  async function turnAfterHanging(times, silentAfter = "output") {
    const { command, env } = scriptedAgent([{ say: "Thinking." }, { run: "true" }, { say: "Done." }]);
    const script = `echo >> starts; [ $(wc -l < starts) -gt ${times} ] && exec "$@"; echo Loading >&2; exec sleep 1000`;
    vi.useFakeTimers({ toFake: ["setInterval", "clearInterval", "performance"] });
    onTestFinished(() => void vi.useRealTimers());
    const onEvent = ({ type }) => type === silentAfter && vi.advanceTimersByTime(5 * 60_000);
    const hanging = findAgent("other", { other: { command: ["sh", "-c", script, "sh", ...command], env } });
    const result = await takeTurn(hanging, { onEvent, idleMs: 15 * 60_000, totalMs: 60 * 60_000 });
    return { ...result, starts: readFileSync(join(result.cwd, "starts")).length };
  }

  test("is ended and started again, within the same turn", async () => {
    const result = await turnAfterHanging(1);
    expect(result).toMatchObject({ outcome: "finished", detail: "Done.", starts: 2 });
    expect(isAlive(result.leader)).toBe(false);
  });

  test("twice is not the task's fault", async () => {
    expect(await turnAfterHanging(2)).toMatchObject({
      outcome: "unavailable",
      detail: expect.stringMatching(/silent for 5m.* before it was ready.*Loading/s),
    });
  });

  test("is not one that is silent once it has its prompt", async () => {
    expect(await turnAfterHanging(0, "message")).toMatchObject({ outcome: "finished", starts: 1 });
  });
});

describe("limits", () => {
  test("silence", async () => {
    const result = await takeTurn(program("sleep", "1000"), { idleMs: 200 });
    expect(result).toMatchObject({
      outcome: "timed_out",
      detail: "The agent was stopped after being silent for 0.2s.",
    });
    expect(isAlive(result.leader)).toBe(false);
  });

  test("an endless flood", async () => {
    const result = await takeTurn(agent([{ flood: 1e9 }]), { totalMs: 500, onEvent: undefined });
    expect(result).toMatchObject({ outcome: "timed_out", detail: "The agent was stopped at its time limit of 0.5s." });
  });

  test("long last words", async () => {
    const { detail } = await takeTurn(agent([{ flood: 200 }, { say: "end" }]));
    expect(detail).toMatch(/^\[9984003 earlier characters cut\]\nx+end$/);
  });

  test.each([
    ["until cancelled", { inputTokens: 5, outputTokens: 1 }],
    ["for ever", {}],
  ])("cancelling an agent that hangs %s", async (hang, usage) => {
    const turn = startTurn(agent([{ spend: { inputTokens: 5, outputTokens: 1 } }, { say: "Hm" }, { hang }]));
    await turn.seen(({ type }) => type === "message");
    turn.cancel();
    const result = await turn.result;
    expect([result.outcome, result.usage, isAlive(result.leader)]).toEqual(["cancelled", usage, false]);
  });
});
