import { join } from "node:path";

/** The first key names the step. `write`, `run` and `call` ask for permission first. */
export type Step =
  | { say: string }
  | { write: string; text?: string }
  | { run: string }
  /** Calls a tool of the first MCP server that the agent was given. */
  | { call: string; args?: object }
  | { spend: { inputTokens?: number; outputTokens?: number; costUsd?: number } }
  /** Says, as JSON, every request that the agent has received. */
  | { report: true }
  | { update: object }
  | { stdout: string }
  | { stderr: string }
  /** Says this many pieces of 50 KB. */
  | { flood: number }
  | { hang: "until cancelled" | "for ever" }
  | { exit: number }
  | { fail: { message: string; code?: number; data?: object } }
  | { stop: string };

export interface Script {
  /** A prompt gets the steps of the first turn whose `when` it contains. */
  turns: { when?: string; steps: Step[] }[];
  capabilities?: object;
  /** Errors with which to answer these methods. */
  errors?: Record<string, { code: number; message: string }>;
}

/** A definition for `agents` in the settings. */
export function scriptedAgent(script: Step[] | Script) {
  return {
    command: [process.execPath, join(import.meta.dirname, "scripted-agent.mjs")],
    env: { SCRIPT: JSON.stringify(Array.isArray(script) ? { turns: [{ steps: script }] } : script) },
  };
}
