import type { Inheritance } from "../../../model/session.ts";
import { type Message, type Part, renderMessage } from "./history.ts";
import { countUpTo, type TokenCounter } from "./tokens.ts";

export interface ForkLimits {
  forkTokens: number;
  forkResultCharacters: number;
}

export interface Trimmed {
  /** Oldest first. */
  messages: Message[];
  inherited: Inheritance;
}

/** More than ordinary text has to a token, so the first try at a message that must shrink is on the long side. */
const CHARACTERS_PER_TOKEN = 6;
const LEAST_CHARACTERS = 20;

/** Keeps the newest messages that fit, and takes no more from `newestFirst` than that needs. */
export function trimHistory(newestFirst: Iterable<Message>, limits: ForkLimits, count: TokenCounter): Trimmed {
  const messages: Message[] = [];
  const inherited: Inheritance = { messages: 0, tokens: 0, cutResults: 0, dropped: false };

  for (const whole of newestFirst) {
    if (whole.parts.length === 0) continue;
    const room = limits.forkTokens - inherited.tokens;
    const isLong = (part: Part) => part.type === "call" && (part.result ?? "").length > limits.forkResultCharacters;
    const cutTo = (characters: number) => {
      const parts = whole.parts.map((part) => cutPart(part, characters, limits.forkResultCharacters));
      const tokens = countUpTo(count, renderMessage({ ...whole, parts }), room);
      return tokens <= room ? { message: { ...whole, parts }, tokens } : undefined;
    };

    let kept = cutTo(Infinity);
    inherited.dropped = !kept;
    // Dropping an enormous message whole would leave the fork with next to nothing.
    if (!kept && room > limits.forkTokens / 2) {
      for (let most = room * CHARACTERS_PER_TOKEN; !kept && most >= LEAST_CHARACTERS; most /= 2) kept = cutTo(most);
    }
    if (kept) {
      messages.push(kept.message);
      inherited.tokens += kept.tokens;
      inherited.cutResults += whole.parts.filter(isLong).length;
    }
    if (inherited.dropped) break;
  }
  return { messages: messages.reverse(), inherited: { ...inherited, messages: messages.length } };
}

function cutPart(part: Part, most: number, mostOfResult: number): Part {
  if (part.type === "text") return { ...part, text: withoutMiddle(part.text, most) };
  const result = part.result && tailOf(part.result, Math.min(most, mostOfResult));
  return { ...part, input: withoutMiddle(part.input, most), result };
}

/** A result's end is where its errors are. */
function tailOf(text: string, most: number): string {
  if (text.length <= most) return text;
  const tail = text.slice(text.length - Math.floor(most)).replace(/^\p{Cs}/u, "");
  return `[${text.length - tail.length} earlier characters cut]\n${tail}`;
}

/** A request begins by saying what it is about, and ends with what is wanted. */
function withoutMiddle(text: string, most: number): string {
  if (text.length <= most) return text;
  const head = text.slice(0, most / 2).replace(/\p{Cs}$/u, "");
  return `${head}\n${tailOf(text.slice(head.length), most / 2)}`;
}
