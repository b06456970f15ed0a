import { join } from "node:path";
import { onTestFinished } from "vitest";
import { mergeEntries } from "../../src/platform/agents/transcript.ts";
import { scratch } from "./repo.ts";

/** Starts a turn. `seen` resolves with the first event from then on that matches. */
export function startTurn(agent, request = {}) {
  const events = [];
  const leaders = [];
  const watchers = [];
  const stop = new AbortController();
  const cwd = request.cwd ?? scratch();
  const running = agent.run({
    cwd,
    prompt: "Do the task.",
    env: { PATH: process.env.PATH },
    idleMs: 100_000,
    totalMs: 100_000,
    signal: stop.signal,
    onStart: (leader) => leaders.push(leader),
    onEvent(event) {
      events.push(event);
      for (const watch of watchers) watch(event);
    },
    ...request,
  });
  onTestFinished(async () => {
    stop.abort();
    await running;
  });
  return {
    cwd,
    cancel: () => stop.abort(),
    seen: (matches) => new Promise((resolve) => watchers.push((event) => matches(event) && resolve(event))),
    result: running.then((result) => ({ ...result, cwd, leader: leaders[0], events: mergeEntries(events) })),
  };
}

/** The result of a whole turn, with its `cwd`, its `leader` and its merged `events`. */
export function takeTurn(agent, request?) {
  return startTurn(agent, request).result;
}

export const ECHO_SERVER = {
  name: "probe",
  command: process.execPath,
  args: [join(import.meta.dirname, "echo-server.mjs")],
  env: { PREFIX: "heard " },
};
