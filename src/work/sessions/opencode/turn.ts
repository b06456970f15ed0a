import { keepTail } from "../../../model/text.ts";
import { totalUsage } from "../../../model/usage.ts";
import type { AgentEvent } from "../../../platform/agents/agent.ts";
import type { Transcript } from "../../../platform/agents/transcript.ts";
import { type Limits, startWatchdog, type Watchdog } from "../../../platform/process/watchdog.ts";
import type { TurnEnd } from "../host.ts";
import { type Api, describeError, type NativeEvent, type NativeMessage, type NativePart } from "./api.ts";

const RESULT_CHARACTERS = 64_000;
const TOOL_STATUS = { pending: "pending", running: "in_progress", completed: "completed", error: "failed" };

/** One turn of an OpenCode session, followed through OpenCode's events and copied into a transcript. */
export class NativeTurn {
  readonly #api: Api;
  readonly #url: string;
  readonly #transcript: Transcript;
  readonly #watchdog: Watchdog;
  readonly #idle = new AbortController();
  readonly #replies = new Set<string>();
  #busy = false;
  #error: string | undefined;

  constructor(api: Api, session: string, transcript: Transcript, limits: Limits) {
    this.#api = api;
    this.#url = `/session/${session}`;
    this.#transcript = transcript;
    this.#watchdog = startWatchdog(limits);
  }

  observe({ type, properties: { part, status, error } = {} }: NativeEvent): void {
    this.#watchdog.feed();
    if (type === "session.status" && status?.type === "busy") this.#busy = true;
    if (type === "session.error" && error) this.#error = describeError(error);
    // An idle event before the turn has begun is left over from the last one.
    if (type === (this.#busy ? "session.idle" : "session.error")) this.#idle.abort();
    if (part && this.#busy) {
      this.#replies.add(part.messageID);
      const event = toEvent(part);
      if (event) this.#transcript.append(event);
    }
  }

  /** Sends the prompt, and resolves once the session has stopped. */
  async take(prompt: object): Promise<TurnEnd> {
    try {
      const idle = new Promise<void>((resolve) => this.#idle.signal.addEventListener("abort", () => resolve()));
      await this.#api("POST", `${this.#url}/prompt_async`, prompt);
      const interruption = await Promise.race([idle, this.#watchdog.interrupted]);
      if (!interruption) return await this.#ending();
      await this.#api("POST", `${this.#url}/abort`);
      const { usage } = await this.#ending();
      const status = interruption.ending === "cancelled" ? "cancelled" : "failed";
      return { status, result: `It ${interruption.reason}.`, usage };
    } finally {
      this.#watchdog.stop();
      this.#transcript.close();
    }
  }

  async #ending(): Promise<TurnEnd> {
    const messages = await this.#api<NativeMessage[]>("GET", `${this.#url}/message`);
    const replies = messages.filter(({ info }) => info.role === "assistant" && this.#replies.has(info.id));
    const usage = totalUsage(
      replies.map(({ info }) => ({
        inputTokens: info.tokens?.input,
        outputTokens: info.tokens?.output,
        costUsd: info.cost,
      })),
    );
    const last = messages.at(-1);
    const error = last?.info.error;
    if (error?.name === "MessageAbortedError") return { status: "cancelled", result: "It was cancelled.", usage };
    if (error || !last || last !== replies.at(-1)) {
      return { status: "failed", result: error ? describeError(error) : (this.#error ?? "It gave no reply."), usage };
    }
    const words = last.parts.flatMap(({ type, text }) => (type === "text" && text) || []).join("\n");
    return { status: "finished", result: keepTail(words, RESULT_CHARACTERS), usage };
  }
}

/** Text is taken once it is whole. */
function toEvent({ id, type, text, time, tool, state }: NativePart): AgentEvent | undefined {
  if (state) {
    const { status, input, output, error } = state;
    const paths = typeof input?.filePath === "string" ? [input.filePath] : undefined;
    return { type: "tool", id, title: tool, status: TOOL_STATUS[status], input, output: output ?? error, paths };
  }
  return text && time?.end ? { type: type === "reasoning" ? "thought" : "message", text } : undefined;
}
