import { expect, test } from "vitest";
import { openIn } from "../../../test/support/workspace.ts";
import { callTool } from "../../app/tools/call.ts";
import { Capabilities } from "./sessions.ts";

test("a name can be registered only once, and the first stays", () => {
  const capabilities = new Capabilities();
  const first = async () => [];
  capabilities.register("session.list", first);
  expect(() => capabilities.register("session.list", async () => [])).toThrow("session.list is already registered");
  expect(capabilities.require("session.list")).toBe(first);
});

test("observers get each event until they stop, though one of them throws", () => {
  const capabilities = new Capabilities();
  const seen = [];
  capabilities.observe(() => expect.unreachable());
  const stop = capabilities.observe((event) => seen.push(event));
  capabilities.emit("first");
  stop();
  capabilities.emit("second");
  expect(seen).toEqual(["first"]);
});

test("a missing capability is a tool error that names it", async () => {
  const { workspace } = await openIn();
  const call = (args) =>
    callTool({ workspace, caller: { role: "person", conversation: "c" } }, new Capabilities(), "background_task", args);
  expect(await call({ prompt: "Go" })).toEqual({ isError: true, text: expect.stringContaining("session.spawn") });
  expect((await call({ prompt: "Go", resume: "s-1" })).text).toContain("session.resume");
});
