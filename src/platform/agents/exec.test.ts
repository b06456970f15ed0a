import { expect, test } from "vitest";
import { startTurn, takeTurn } from "../../../test/support/agent-request.ts";
import { identify, isAlive } from "../process/processes.ts";
import { execAgent } from "./exec.ts";

test("the prompt arrives as text on standard input, and the model in a variable", async () => {
  const prompt = '$(touch x); "$&';
  const result = await takeTurn(execAgent('cat; ls; echo " $COPPICE_MODEL"'), { prompt, model: "small" });
  expect(result).toMatchObject({ outcome: "finished", detail: `${prompt} small` });
  expect(result.events).toEqual([
    { type: "prompt", text: prompt },
    { type: "output", text: `${prompt} small\n` },
  ]);
});

test.each([
  ["echo broke >&2; exit 2", "failed", "The command exited with status 2.\nbroke"],
  ["exit 75", "rate_limited", "status 75"],
  ["no-such-agent-program", "unavailable", "not found"],
  ["echo 127 tests failed; exit 127", "failed", "status 127"],
  ["echo rate_limit_error", "finished", "rate_limit_error"],
])("%s is %s", async (command, outcome, detail) => {
  expect(await takeTurn(execAgent(command))).toMatchObject({ outcome, detail: expect.stringContaining(detail) });
});

test.each([
  ['API Error: 429 {"type":"error","error":{"type":"rate_limit_error"}}', "rate_limited"],
  ["\u001b[31mERROR:\u001b[0m You've hit your usage limit. Try again at 3pm.", "rate_limited"],
  ["exceeded retry limit, last status: 429 Too Many Requests", "rate_limited"],
  ["Invalid API key · Please run /login", "unavailable"],
  ["OAuth token has expired.", "unavailable"],
  ["Credit balance is too low", "unavailable"],
  ["Error: 429 Too Many Requests", "failed"],
  ["The rate limit middleware is not finished", "failed"],
  ["AssertionError: expected 'ok' to be 'rate_limit_error'", "failed"],
  ["✗ retries on rate_limit_error", "failed"],
  ["Error: invalid_api_key\nTests: 1 failed", "failed"],
  ["API Error: 429\nretrying\nwrote a.ts\nsyntax error in a.ts", "failed"],
])("a failure that ends with %j is %s", async (prompt, outcome) => {
  expect((await takeTurn(execAgent("cat; exit 1"), { prompt })).outcome).toBe(outcome);
});

test.runIf(process.platform === "linux")(
  "ends what it left in another group, and nothing of another agent's",
  async () => {
    const command = "setsid sh -c 'echo $$ > pid; exec sleep 1000' & until test -s pid; do :; done; cat pid";
    const other = startTurn(execAgent(`${command}; sleep 1000`));
    const { text } = await other.seen(({ type }) => type === "output");
    const { detail } = await takeTurn(execAgent(command));
    expect([detail, text].map((pid) => isAlive(identify(Number(pid))))).toEqual([false, true]);
  },
);

test("never rejects", async () => {
  expect((await takeTurn(execAgent("true"), { env: { TITLE: "a\0b" } })).outcome).toBe("failed");
});

test("a missing program is known beforehand, where the command plainly names one", () => {
  expect(() => execAgent("no-such-agent-program --yes").checkInstalled()).toThrow(
    expect.objectContaining({ code: "agent_missing", message: expect.stringContaining("no-such-agent-program") }),
  );
  for (const command of [
    "git status",
    "cd x && y",
    "A=1 y",
    "./in-worktree.sh",
    "if x; then y; fi",
    "f () { :; }; f",
  ]) {
    expect(() => execAgent(command).checkInstalled()).not.toThrow();
  }
});
