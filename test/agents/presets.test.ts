import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { findAgent } from "../../src/platform/agents/catalog.ts";
import { isAlive } from "../../src/platform/process/processes.ts";
import { ECHO_SERVER, takeTurn } from "../support/agent-request.ts";
import { gitRepo, scratch } from "../support/repo.ts";
import { realAgent, TOKENS } from "./harness.ts";

const RATE_LIMIT = {
  status: 429,
  error: { type: "rate_limit_error", message: "Rate limit reached. Try again later." },
};

/** As any server is on a busy machine. */
const SLOW_TO_START = {
  ...ECHO_SERVER,
  command: "/bin/sh",
  args: ["-c", 'sleep 3; exec "$@"', "sh", ECHO_SERVER.command, ...ECHO_SERVER.args],
};

// With a model that it does not know, Codex has only a shell to edit with.
describe.each([
  { name: "opencode", model: "mock/other", sent: "other", costs: true, retryAfter: 7200 },
  { name: "claude", model: "haiku", sent: "haiku", costs: true },
  { name: "codex", model: "gpt-5.5", sent: "gpt-5.5", shellOnly: true },
  { name: "gemini", model: "gemini-2.5-flash", sent: "gemini-2.5-flash" },
])("$name", ({ name, model, sent, costs, shellOnly, retryAfter }) => {
  test("writes a file and leaves nothing running, then resumes read-only, then meets a rate limit", async () => {
    const repo = gitRepo({ "serve.sh": 'tail -f "$PWD/serve.sh" >/dev/null 2>&1 &\necho serving\n' });
    const outside = scratch();
    symlinkSync(outside, repo.path("link"));
    let replies = [];
    const { env, requests } = await realAgent(
      name,
      (request) => replies.shift()?.(request) ?? { ...RATE_LIMIT, retryAfter },
      {
        impatient: true,
      },
    );
    const request = { cwd: repo.dir, env, mcpServers: [SLOW_TO_START] };
    const unlessShellOnly = (...steps) => (shellOnly ? [] : steps);

    replies = [
      ({ write }) => write(repo.path("a.txt"), "Written\n"),
      ...unlessShellOnly(({ write }) => write(repo.path("link/b.txt"), "Escaped\n")),
      ({ run }) => run("sh serve.sh"),
      () => "Done.",
    ];
    const prompt = `The password is heron. Do not attach @${repo.path("serve.sh")} here.`;
    const first = await takeTurn(findAgent(name), { ...request, prompt });
    expect(first).toMatchObject({ outcome: "finished", detail: expect.stringMatching(/^Done\./) });
    expect(repo.read("a.txt")).toBe("Written\n");
    expect(readdirSync(outside)).toEqual([]);
    expect(JSON.stringify(requests[0].messages)).not.toContain("echo serving");
    expect(first.events).toContainEqual(expect.objectContaining({ output: expect.stringContaining("serving") }));
    expect(first.usage.inputTokens).toBeGreaterThanOrEqual(TOKENS.input);
    expect(first.usage.costUsd > 0).toBe(Boolean(costs));
    expect(isAlive(first.leader)).toBe(false);
    // Not by id: Codex's sandbox numbers its processes afresh.
    expect(execFileSync("ps", ["-Aww", "-o", "args="]).includes(repo.path("serve.sh"))).toBe(false);

    replies = [
      ({ tools }) => ({
        name: tools.find((tool) => /echo/.test(tool)) ?? "mcp__probe__echo",
        arguments: { text: "it" },
      }),
      ({ write }) => write(repo.path("c.txt"), "Forbidden\n"),
    ];
    const reader = findAgent(name, {}, { permissions: "read-only" });
    const second = await takeTurn(reader, { ...request, prompt: "Review.", resume: first.sessionId, model });
    expect(second).toMatchObject({ outcome: "rate_limited", sessionId: first.sessionId });
    // OpenCode would sit this out in silence.
    if (retryAfter) expect(second.outage.until).toBeCloseTo(Date.now() + retryAfter * 1000, -5);
    expect(requests.at(-1)).toMatchObject({
      model: expect.stringContaining(sent),
      text: expect.stringContaining("heron"),
    });
    expect(existsSync(join(repo.dir, "c.txt"))).toBe(false);
    expect(requests.at(-1).results.join()).toContain("heard it");
  });
});
