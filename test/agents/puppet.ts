import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { onTestFinished } from "vitest";
import { CLI } from "../support/repo.ts";
import { realAgent } from "./harness.ts";

/** Put this in a child's prompt. */
export const CHILD = "[child]";

/** A real agent, set up in `repo`, whose model the test plays one reply at a time. `child` plays its children's. */
export async function puppet(repo, name, child = () => "Child done.") {
  const events = new EventEmitter();
  const children = [];
  const { env } = await realAgent(name, async (request) => {
    if (request.messages.some(({ role, content }) => role === "user" && JSON.stringify(content).includes(CHILD))) {
      children.push(request);
      events.emit("child", request);
      return child(request);
    }
    const replied = once(events, "reply");
    events.emit("asked", request);
    return (await replied)[0];
  });
  symlinkSync(CLI, join(env.HOME, "bin/coppice"));
  repo.env = env;

  const next = async (event) => (await once(events, event))[0];
  return {
    children,
    /** These resolve with the next request that the parent, or a child, makes of its model. */
    asked: () => next("asked"),
    childAsked: () => next("child"),
    reply(reply) {
      events.emit("reply", reply);
      return next("asked");
    },
  };
}

/** Starts a program in the repository, and ends it and all that it started with the test. */
export function startProgram(repo, program, ...args) {
  const child = spawn(program, args, {
    cwd: repo.dir,
    env: repo.env,
    detached: true,
    stdio: ["ignore", "pipe", "ignore"],
  });
  const closed = once(child, "exit");
  onTestFinished(async () => {
    if (child.exitCode === null && child.signalCode === null) process.kill(-child.pid, "SIGKILL");
    await closed;
  });
  return createInterface({ input: child.stdout });
}

/** OpenCode's server on loopback. Gives a function that calls its API. */
export async function serveOpenCode(repo) {
  repo.json("setup", "opencode");
  for await (const line of startProgram(repo, "opencode", "serve", "--hostname", "127.0.0.1", "--port", "0")) {
    const [url] = /http:\/\/127\.0\.0\.1:\d+/.exec(line) ?? [];
    if (!url) continue;
    return async (path, body?) => {
      const post = body && {
        method: "POST",
        body: JSON.stringify(body),
        headers: { "content-type": "application/json" },
      };
      const response = await fetch(url + path, post);
      return response.status === 204 ? undefined : response.json();
    };
  }
  throw new Error("OpenCode ended without serving.");
}
