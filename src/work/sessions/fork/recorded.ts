import { recordsNewestFirst } from "../../../platform/agents/newest-first.ts";
import type { TranscriptEntry } from "../../../platform/agents/transcript.ts";
import { inputText, type Message, type Part } from "./history.ts";

type CallPart = Extract<Part, { type: "call" }>;

/** A call's name and input come before its result, with at most the other calls of that step between. */
const LOOKAHEAD = 100;

/** The conversation in one of Coppice's own transcripts, newest first. */
export function* recordedHistory(path: string): Generator<Message> {
  const unfinished: Message[] = [];
  const calls = new Map<string, CallPart>();

  for (const entry of recordsNewestFirst<TranscriptEntry>(path)) {
    const later = unfinished.at(-1);
    if (entry.type === "prompt") {
      unfinished.push({ role: "user", parts: [{ type: "text", text: entry.text ?? "" }] });
      calls.clear();
    } else if (entry.type === "message" && entry.text) {
      // Streamed pieces of one message.
      if (later?.role === "assistant" && later.parts[0]?.type === "text") {
        later.parts[0].text = entry.text + later.parts[0].text;
      } else unfinished.push({ role: "assistant", parts: [{ type: "text", text: entry.text }] });
    } else if (entry.type === "tool") {
      const call = calls.get(entry.id) ?? { type: "call", tool: "", input: "" };
      if (!calls.has(entry.id)) unfinished.push({ role: "assistant", parts: [call] });
      calls.set(entry.id, call);
      call.tool ||= entry.title ?? "";
      call.input ||= inputText(entry.input);
      call.result ??= entry.output;
    }
    yield* unfinished.splice(0, unfinished.length - LOOKAHEAD);
  }
  yield* unfinished;
}
