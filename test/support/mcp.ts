import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { expect, onTestFinished } from "vitest";
import { CLI } from "./repo.ts";

/** The official client, on the built server. `ask` must succeed and `refusal` must not; both give the text. */
export async function mcpClient(repo, env = {}) {
  const client = new Client({ name: "test", version: "1" });
  const server = { command: process.execPath, args: [CLI, "mcp"], cwd: repo.dir, env: { ...repo.env, ...env } };
  await client.connect(new StdioClientTransport(server));
  onTestFinished(() => client.close());
  const call = async (name, args = {}) => {
    const { content, isError } = await client.callTool({ name, arguments: args });
    return { text: content[0].text, isError };
  };
  return { client, ...expecting(call) };
}

export function expecting(call) {
  const answered = (isError) => async (name, args?) => {
    const answer = await call(name, args);
    expect(answer.isError, answer.text).toBe(isError);
    return answer.text;
  };
  return { call, ask: answered(false), refusal: answered(true) };
}

export const taskIn = (text) => /\bt-\w{8}\b/.exec(text)[0];
export const sessionIn = (text) => /\bs-\w{8}\b/.exec(text)[0];
