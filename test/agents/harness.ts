import { mkdirSync, symlinkSync } from "node:fs";
import { LLMock } from "@copilotkit/aimock";
import { onTestFinished } from "vitest";
import { Repo, scratch } from "../support/repo.ts";
import { withNamespaces } from "./namespaces.ts";
import { install, PROGRAMS } from "./programs.ts";

/** What the model was sent. */
export interface ModelRequest {
  model: string;
  messages: { role: string; content: unknown }[];
  /** The text of every message but the system's. */
  text: string;
  /** The names of the tools on offer. */
  tools: string[];
  /** The results of the tool calls so far. */
  results: string[];
  /** These make a call to the agent's own tools. Claude Code needs an absolute path. */
  write(path: string, content: string): Reply;
  run(command: string): Reply;
}

/** Words, a tool call, or an HTTP error. */
export type Reply =
  string | { name: string; arguments: object } | { status: number; error: { message: string; type?: string } };

/** Each answer from the model claims to have used this much. */
export const TOKENS = { input: 1000, output: 100 };

/**
 * A real agent program whose model is `script`, for the length of one test. `env` is a whole environment,
 * built from nothing, in which the preset of this name works. Give it to a `Repo` as `repo.env = env`, and use
 * `repo.start`: the model is served by this process, so a call that blocks would starve it.
 */
export async function realAgent(
  name: keyof typeof PROGRAMS,
  script: (request: ModelRequest) => Reply | Promise<Reply>,
  { impatient = false } = {},
) {
  const program = PROGRAMS[name];
  const requests: ModelRequest[] = [];
  const model = new LLMock({ host: "127.0.0.1", port: 0, chunkSize: 4096 });
  model.on({ predicate: () => true }, async (body) => {
    const request = { ...readRequest(body), write: program.write, run: program.run };
    if (request.tools.length === 0) return { content: "A title" };
    requests.push(request);
    return toResponse(await script(request));
  });
  const commands = await install(name);
  const url = name === "codex" ? await withNamespaces(await model.start()) : await model.start();
  onTestFinished(() => model.stop());

  const home = new Repo(scratch());
  for (const folder of ["bin", "tmp"]) mkdirSync(home.path(folder));
  for (const [command, path] of Object.entries(commands)) symlinkSync(path, home.path("bin", command));
  symlinkSync(process.execPath, home.path("bin/node"));
  for (const [file, text] of Object.entries(program.files(url, impatient))) home.write(file, text);
  const env = {
    PATH: `${home.path("bin")}:/usr/bin:/bin`,
    HOME: home.dir,
    TMPDIR: home.path("tmp"),
    XDG_CACHE_HOME: home.path(".cache"),
    GIT_CONFIG_NOSYSTEM: "1",
    ...program.env(url, impatient),
  };
  return { env, home, requests };
}

function readRequest({ model, messages, tools = [] }) {
  const textOf = ({ content }) =>
    Array.isArray(content) ? content.map(({ text }) => text).join("\n") : (content ?? "");
  return {
    model,
    messages,
    text: messages
      .filter(({ role }) => role !== "system")
      .map(textOf)
      .join("\n"),
    tools: tools.map((tool) => tool.function?.name),
    results: messages.filter(({ role }) => role === "tool").map(textOf),
  };
}

function toResponse(reply) {
  if (reply.error) return reply;
  const { input, output } = TOKENS;
  const usage = {
    ...{ prompt_tokens: input, completion_tokens: output, total_tokens: input + output },
    ...{ input_tokens: input, output_tokens: output },
    ...{ promptTokenCount: input, candidatesTokenCount: output, totalTokenCount: input + output },
  };
  if (typeof reply === "string") return { content: reply, usage };
  return { toolCalls: [{ name: reply.name, arguments: JSON.stringify(reply.arguments) }], usage };
}
