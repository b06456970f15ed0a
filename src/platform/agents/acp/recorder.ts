import type { PromptResponse, SessionUpdate, ToolCallUpdate } from "@agentclientprotocol/sdk";
import { Tail } from "../../process/tail.ts";
import type { AgentEvent, AgentRequest, Usage } from "../agent.ts";
import { dig, outputOf, type ToolCall, updateCall } from "./calls.ts";
import type { AgentError } from "./errors.ts";
import type { Permission } from "./permissions.ts";

const WORDS_CHARACTERS = 16_000;
const OUTPUT_CHARACTERS = 64_000;
const OPEN_CALLS = 1000;

/** Turns what an agent reports into events, and remembers what decides the turn's result. */
export class Recorder {
  usage: Usage = {};
  /** The latest permission that was refused, and why. */
  refusal: string | undefined;
  /** Since that refusal the agent has neither spoken nor tried something else. */
  haltedByRefusal = false;
  /** The agent said that its turn broke down, whatever stop reason it goes on to give. */
  brokeDown = false;
  /** The provider's error that the agent has met since it last heard from its model. It may be trying again. */
  providerError: (AgentError & { since: number }) | undefined;
  /** When the limit that the agent has met ends, where it says so apart from its error. */
  resetsAt: number | undefined;

  readonly #request: AgentRequest;
  readonly #calls = new Map<string, { call: ToolCall; streamed?: Tail }>();
  #words = new Tail(WORDS_CHARACTERS);
  #wordsBeforePrompt = "";
  #prompted = false;
  #isCountedElsewhere = false;

  constructor(request: AgentRequest) {
    this.#request = request;
  }

  /** What the agent said after its last tool call. If it met a further prompt with silence, it is what it had said before. */
  get lastWords(): string {
    return this.#words.text.trim() || this.#wordsBeforePrompt;
  }

  prompt(text: string): void {
    this.#prompted = true;
    this.haltedByRefusal = false;
    this.#wordsBeforePrompt = this.lastWords;
    this.#words = new Tail(WORDS_CHARACTERS);
    this.#emit({ type: "prompt", text });
  }

  update(update: SessionUpdate): void {
    // Loading a session replays its history, which belongs to earlier turns.
    if (!this.#prompted) return;
    if (/^(agent_|tool_call$)/.test(update.sessionUpdate)) this.providerError = undefined;
    switch (update.sessionUpdate) {
      case "agent_message_chunk":
        if (update.content.type === "text") this.#message(update.content.text);
        break;
      case "agent_thought_chunk":
        if (update.content.type === "text") this.#emit({ type: "thought", text: update.content.text });
        break;
      case "tool_call":
        if (!this.#calls.has(update.toolCallId)) this.haltedByRefusal = false;
        this.#words = new Tail(WORDS_CHARACTERS);
        this.#tool(update);
        break;
      case "tool_call_update":
        this.#tool(update);
        break;
      case "usage_update":
        if (update.cost?.currency === "USD") this.#cost(update.cost.amount);
        this.#claudeLimit(dig(update._meta, "_claude/rateLimit"));
        break;
      case "session_info_update":
        this.#codexStatus(dig(update._meta, "codex"));
        break;
    }
  }

  /** A request for permission may give no more than the id of a call that was announced earlier. */
  describe(update: ToolCallUpdate): ToolCall {
    return updateCall(this.#calls.get(update.toolCallId)?.call, update);
  }

  permission({ title }: ToolCall, verdict: Permission): void {
    if (!verdict.allowed) {
      this.refusal = `Permission for "${title}" was refused: ${verdict.reason}.`;
      this.haltedByRefusal = true;
    }
    this.#emit({ type: "permission", title, ...verdict });
  }

  response(response: PromptResponse): void {
    const sum = (source: unknown, ...fields: string[]): number =>
      fields.reduce((total, field) => total + (Number(dig(source, field)) || 0), 0);
    const usage = dig(response, "usage");
    const gemini = dig(response._meta, "quota", "token_count");
    const input = sum(usage, "inputTokens", "cachedReadTokens", "cachedWriteTokens") || sum(gemini, "input_tokens");
    const output = sum(usage, "outputTokens") || sum(gemini, "output_tokens");
    if (input + output === 0 || this.#isCountedElsewhere) return;
    const { inputTokens = 0, outputTokens = 0 } = this.usage;
    this.#usage({ inputTokens: inputTokens + input, outputTokens: outputTokens + output });
  }

  retrying(error: AgentError): void {
    this.providerError = { ...error, since: this.providerError?.since ?? Date.now() };
  }

  /** From now on these totals count, and not those that the protocol gives. */
  count(usage: Usage): void {
    this.#isCountedElsewhere = true;
    this.providerError = undefined;
    this.#usage(usage);
  }

  #message(text: string): void {
    if (text.trim()) this.haltedByRefusal = false;
    this.#words.add(text);
    this.#emit({ type: "message", text });
  }

  #tool(update: ToolCallUpdate): void {
    const { toolCallId: id, kind, title, status, rawInput: input } = update;
    const open = { ...this.#calls.get(id), call: this.describe(update) };
    const delta = dig(update._meta, "terminal_output_delta", "data");
    if (typeof delta === "string") {
      open.streamed ??= new Tail(OUTPUT_CHARACTERS);
      open.streamed.add(delta);
    }
    const over = status === "completed" || status === "failed";
    if (over) this.#calls.delete(id);
    else if (this.#calls.has(id) || this.#calls.size < OPEN_CALLS) this.#calls.set(id, open);

    // Some agents repeat all the output so far with each new piece, so only the final one is kept.
    const output = over ? (open.streamed?.text ?? outputOf(update)) : undefined;
    const paths = open.call.paths.length > 0 ? open.call.paths : undefined;
    const fields = Object.entries({ kind, title, status, input, output, paths }).filter(([, value]) => value != null);
    if (fields.length > 0) this.#emit({ type: "tool", id, ...Object.fromEntries(fields) });
  }

  #claudeLimit(limit: unknown): void {
    if (!limit) return;
    const time = Number(dig(limit, "resetsAt")) * 1000;
    this.resetsAt = dig(limit, "status") === "rejected" && time > Date.now() ? time : undefined;
  }

  #codexStatus(status: unknown): void {
    // Codex gives a provider's error as ordinary text and ends the turn normally. Only this tells them apart.
    if (dig(status, "threadStatus", "type") === "systemError") this.brokeDown = true;
    const data = dig(status, "error");
    if (data) this.retrying({ data, words: `${dig(data, "additionalDetails") ?? dig(data, "message")}` });
  }

  #cost(total: number): void {
    if (this.#isCountedElsewhere) return;
    const prior = this.#request.priorCostUsd ?? 0;
    // A total below what was already spent has started again from nothing.
    this.#usage({ costUsd: total >= prior ? total - prior : total });
  }

  #usage(figures: Usage): void {
    this.usage = { ...this.usage, ...figures };
    this.#emit({ type: "usage", usage: this.usage });
  }

  #emit(event: AgentEvent): void {
    this.#request.onEvent?.(event);
  }
}
