import { setTimeout as sleep } from "node:timers/promises";
import { totalUsage, type Usage } from "../../../model/usage.ts";
import type { Watch, Watcher } from "../acp/arrangement.ts";
import type { ToolCall } from "../acp/calls.ts";
import type { OpenCodeServer } from "./opencode-server.ts";

type ServerEvent =
  | { type: "permission.asked"; properties: Question }
  | { type: "message.updated"; properties: { info: ModelCall } }
  | { type: "message.part.updated"; properties: { part: { callID?: string; tool?: string } } }
  | { type: "message.part.delta" }
  | { type: "session.status"; properties: { sessionID: string; status: SessionStatus } };

type SessionStatus = { type: "idle" | "busy" } | { type: "retry"; message: string; next: number };

interface Question {
  id: string;
  sessionID: string;
  permission: string;
  patterns: string[];
  metadata: { filepath?: string; files?: { filePath?: string; movePath?: string }[] };
  tool?: { callID: string };
}

interface ModelCall {
  id: string;
  time: { created: number };
  cost?: number;
  tokens?: { input: number; output: number; reasoning: number; cache: { read: number; write: number } };
}

const KINDS: Record<string, string[]> = {
  edit: ["edit", "write", "patch", "apply_patch", "multiedit"],
  execute: ["bash"],
  read: ["read", "list", "glob", "grep"],
  fetch: ["webfetch", "websearch"],
};

const CATCH_UP = { polls: 100, pollMs: 10 };

/** Answers the questions of OpenCode's subagents, counts what every model call costs, and notices silent retries. */
export class OpenCodeWatch implements Watch {
  readonly #server: OpenCodeServer;
  readonly #sessionId: string;
  readonly #watcher: Watcher;
  readonly #startedAt = Date.now();
  readonly #usages = new Map<string, Usage>();
  /** The tool of each call. A question about a folder outside does not say what is to be done there. */
  readonly #tools = new Map<string | undefined, string>();
  #isBusy = false;

  constructor(server: OpenCodeServer, sessionId: string, watcher: Watcher) {
    this.#server = server;
    this.#sessionId = sessionId;
    this.#watcher = watcher;
  }

  readonly take = (event: ServerEvent): void => {
    if (event.type.startsWith("message.")) this.#watcher.onActivity();
    if (event.type === "permission.asked") this.#answer(event.properties);
    if (event.type === "message.updated") this.#count(event.properties.info);
    if (event.type === "message.part.updated" && event.properties.part.tool)
      this.#tools.set(event.properties.part.callID, event.properties.part.tool);
    if (event.type !== "session.status") return;
    const { sessionID, status } = event.properties;
    if (sessionID === this.#sessionId) this.#isBusy = status.type !== "idle";
    if (status.type === "retry") this.#watcher.onRetry(status.message, status.next);
  };

  async caughtUp(): Promise<void> {
    for (let polls = 0; this.#isBusy && polls < CATCH_UP.polls; polls++) await sleep(CATCH_UP.pollMs);
  }

  close(): void {
    this.#server.close();
  }

  #answer(question: Question): void {
    // Those of the conversation itself come over the protocol.
    if (question.sessionID === this.#sessionId) return;
    const { allowed, reason } = this.#watcher.onPermission(this.#callIn(question));
    // With a message, the subagent carries on after a refusal.
    const reply = allowed ? { reply: "once" } : { reply: "reject", message: `Refused: ${reason}.` };
    // One refusal withdraws its other questions, whose answers then find nothing.
    this.#server.call("POST", `/permission/${question.id}/reply`, reply).catch(() => {});
  }

  #callIn({ permission, patterns, metadata: { filepath, files }, tool: call }: Question): ToolCall {
    const tool = this.#tools.get(call?.callID) ?? permission;
    const kind = Object.keys(KINDS).find((each) => KINDS[each]?.includes(tool)) ?? "other";
    const named = files?.flatMap(({ filePath, movePath }) => [filePath, movePath]) ?? [filepath];
    const title = kind === "other" ? tool : `${tool} ${patterns.join(" ")}`;
    return { title, kind, edits: kind === "edit", paths: named.filter((path) => typeof path === "string") };
  }

  #count({ id, time, cost = 0, tokens }: ModelCall): void {
    if (!tokens || time.created < this.#startedAt) return;
    const inputTokens = tokens.input + tokens.cache.read + tokens.cache.write;
    if (inputTokens === 0 || this.#usages.get(id)?.inputTokens === inputTokens) return;
    this.#usages.set(id, { inputTokens, outputTokens: tokens.output + tokens.reasoning, costUsd: cost });
    this.#watcher.onUsage(totalUsage([...this.#usages.values()]));
  }
}
