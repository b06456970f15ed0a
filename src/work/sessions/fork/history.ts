import { describeInheritance, type Inheritance } from "../../../model/session.ts";

/** A call holds its own result, so that nothing can part them. `id` is the host's, for a host that trims in place. */
export type Part =
  | { type: "text"; id?: string; text: string }
  | { type: "call"; id?: string; tool: string; input: string; result?: string };

export interface Message {
  id?: string;
  role: "user" | "assistant";
  parts: Part[];
}

export function renderMessage({ role, parts }: Message): string {
  const rendered = parts.map((part) => {
    if (part.type === "text") return part.text;
    const result = part.result === undefined ? "" : `\n<result>${inert(part.result)}</result>`;
    return `<call>${inert(`${part.tool} ${part.input}`.trim())}</call>${result}`;
  });
  return `<${role}>\n${rendered.join("\n")}\n</${role}>\n`;
}

/** A tool's output is often a file or a page that someone else wrote, and must not pass for the user's words. */
function inert(text: string): string {
  return text.replace(/<(?=\/?(?:user|assistant|call|result|parent-conversation)>)/g, "&lt;");
}

export function preamble(inherited: Inheritance): string {
  return [
    `You are a fork of another agent's session, and have been given ${describeInheritance(inherited)}.`,
    "That session goes on without you, in the same folder: its requests are background, and not yours to finish.",
    "If you need something that was cut, read it or run it again. Your own task comes next.",
  ].join(" ");
}

/** For a host that cannot copy a conversation: one prompt, so that only the task gets a reply. */
export function forkPrompt(messages: Message[], inherited: Inheritance, prompt: string): string {
  const history = `<parent-conversation>\n${messages.map(renderMessage).join("")}</parent-conversation>`;
  return [history, preamble(inherited), prompt].join("\n\n");
}

export function inputText(input: unknown): string {
  return typeof input === "string" ? input : (JSON.stringify(input) ?? "");
}
