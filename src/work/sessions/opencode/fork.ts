import { inputText, type Message, type Part } from "../fork/history.ts";
import { tokenCounter } from "../fork/tokens.ts";
import { type ForkLimits, type Trimmed, trimHistory } from "../fork/trim.ts";
import type { Api, NativeMessage, NativePart } from "./api.ts";

/** Without a result, OpenCode would tell the model that the call was interrupted, and invite it to fork again. */
const UNDER_WAY = "[The session that you were forked from is making this call.]";
const DROPPED = "[The earlier messages were left out.]";

/** Cuts a new fork down to the limits. It deletes and rewrites, since OpenCode's revert would undo the parent's edits. */
export async function trimFork(api: Api, fork: string, limits: ForkLimits): Promise<Trimmed> {
  const all = await api<NativeMessage[]>("GET", `/session/${fork}/message`);
  const trimmed = trimHistory(inContext(all).reverse().map(toMessage), limits, await tokenCounter());
  const kept = new Map(trimmed.messages.map(({ id, parts }) => [id, parts]));
  // Some providers refuse a conversation that begins with a reply.
  const firstKept = all.findIndex(({ info }) => kept.has(info.id));
  const opening = all.slice(0, firstKept + 1).findLast(({ info }) => info.role === "user");
  if (opening && !kept.has(opening.info.id)) {
    kept.set(opening.info.id, [{ type: "text", id: opening.parts[0]?.id, text: DROPPED }]);
  }

  for (const { info, parts } of all) {
    const url = `/session/${fork}/message/${info.id}`;
    const wanted = kept.get(info.id);
    if (!wanted) await api("DELETE", url);
    else for (const part of parts) await rewrite(api, `${url}/part/${part.id}`, part, wanted);
  }
  return trimmed;
}

/** The messages that the model is sent, in that order: after a compaction, its summary comes first. */
function inContext(all: NativeMessage[]): NativeMessage[] {
  const summary = all.findLastIndex(({ info }) => info.summary === true && info.finish && !info.error);
  const indexOf = (id: string | undefined) => all.findIndex(({ info }) => info.id === id);
  const request = indexOf(all[summary]?.info.parentID);
  if (request < 0) return [...all];
  const tail = indexOf(all[request]?.parts.find(({ type }) => type === "compaction")?.tail_start_id);
  return [...all.slice(request, summary + 1), ...(tail < 0 ? [] : all.slice(tail, request)), ...all.slice(summary + 1)];
}

function toMessage({ info: { id, role }, parts }: NativeMessage): Message {
  return { id, role, parts: parts.flatMap((part) => toPart(part) ?? []) };
}

function toPart({ id, type, text, ignored, tool = "", state }: NativePart): Part | undefined {
  if (type === "text") return text && !ignored ? { type, id, text } : undefined;
  if (type === "file" || type === "compaction") return { type: "text", id, text: `[${type} left out]` };
  if (type !== "tool" || !state) return undefined;
  const result = state.time?.compacted ? "" : (state.output ?? state.error ?? UNDER_WAY);
  return { type: "call", id, tool, input: inputText(state.input), result };
}

/** Leaves in the part nothing that the model would be sent and that was not counted. */
async function rewrite(api: Api, url: string, part: NativePart, wanted: Part[]): Promise<void> {
  const { id, sessionID, messageID, type, state } = part;
  const now = wanted.find((each) => each.id === id);
  if (!now) {
    if (["text", "file", "tool", "reasoning"].includes(type)) await api("DELETE", url);
  } else if (now.type === "text") {
    const isSame = now.text === part.text || (type === "compaction" && now.text !== DROPPED);
    if (!isSame) await api("PATCH", url, { id, sessionID, messageID, type: "text", text: now.text });
  } else if (state) {
    const input = now.input === inputText(state.input) ? state.input : { cut: now.input };
    if (input === state.input && now.result === (state.output ?? state.error) && !("attachments" in state)) return;
    const time = { start: Date.now(), end: Date.now(), ...state.time };
    const ending =
      state.status === "error"
        ? { status: "error", error: now.result }
        : { status: "completed", output: now.result, title: state.title ?? "" };
    await api("PATCH", url, { ...part, state: { ...ending, input: input ?? {}, time, metadata: {} } });
  }
}
