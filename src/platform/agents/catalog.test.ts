import { afterEach, expect, test, vi } from "vitest";
import { takeTurn } from "../../../test/support/agent-request.ts";
import { scratch } from "../../../test/support/repo.ts";
import { findAgent } from "./catalog.ts";

afterEach(() => vi.unstubAllEnvs());

test.each([
  ["opencode", "opencode-ai"],
  ["claude", "@agentclientprotocol/claude-agent-acp"],
  ["codex", "@agentclientprotocol/codex-acp"],
  ["gemini", "@google/gemini-cli"],
])("a missing %s gets its install command", (name, source) => {
  vi.stubEnv("PATH", scratch());
  expect(() => findAgent(name).checkInstalled()).toThrow(
    expect.objectContaining({ code: "agent_missing", message: expect.stringContaining(`npm install -g ${source}`) }),
  );
});

test("a custom program is checked, and its setting is named", () => {
  expect(() => findAgent("mine", { mine: { command: [process.execPath] } }).checkInstalled()).not.toThrow();
  expect(() => findAgent("mine", { mine: { command: [scratch()] } }).checkInstalled()).toThrow("agents.mine.command");
});

test("a custom entry replaces a preset", async () => {
  const agent = findAgent("codex", { codex: { exec: "echo mine" } });
  expect([agent.name, (await takeTurn(agent)).detail]).toEqual(["codex", "mine"]);
});

test.each(["cursor", "constructor"])("the unknown name %s gets the known ones", (name) => {
  expect(() => findAgent(name, { mine: { exec: "true" } })).toThrow("opencode, claude, codex, gemini, mine");
});
