import { CoppiceError } from "../../../model/errors.ts";

// As much of OpenCode's types as is used here. Its own package would bring 60 MB of dependencies for them.

export interface SessionInfo {
  id: string;
  agent?: string;
  model?: { providerID: string; id: string };
  permission?: unknown[];
}

export interface AgentInfo {
  name: string;
  hidden?: boolean;
  model?: { providerID: string; modelID: string };
}

interface NativeError {
  name: string;
  data?: { message?: string };
}

export interface NativeMessage {
  info: {
    id: string;
    role: "user" | "assistant";
    /** Of a reply: the message that it answers. */
    parentID?: string;
    /** True on the reply that stands in for all before it. */
    summary?: unknown;
    finish?: string;
    error?: NativeError;
    cost?: number;
    tokens?: { input: number; output: number };
  };
  parts: NativePart[];
}

export interface NativePart {
  id: string;
  sessionID: string;
  messageID: string;
  type: string;
  text?: string;
  /** Shown to the user, and not sent to the model. */
  ignored?: boolean;
  time?: { end?: number };
  tool?: string;
  state?: ToolState;
  /** Of a compaction: the first of the earlier messages that were kept whole. */
  tail_start_id?: string;
}

interface ToolState {
  status: "pending" | "running" | "completed" | "error";
  input?: Record<string, unknown>;
  output?: string;
  error?: string;
  title?: string;
  time?: { start: number; end?: number; compacted?: number };
}

export interface NativeEvent {
  type: string;
  properties?: { sessionID?: string; part?: NativePart; status?: { type: string }; error?: NativeError };
}

/** Who answers a prompt. Left out, OpenCode would use its default agent, whatever the session had before. */
export interface Speaker {
  agent?: string;
  model?: { providerID: string; modelID: string };
}

/** The client that a plugin is given. */
export interface PluginClient {
  _client: { request(options: object): Promise<{ data?: unknown; error?: unknown }> };
}

export type Api = <T>(method: "GET" | "POST" | "PATCH" | "DELETE", url: string, body?: object) => Promise<T>;

/** The client has no methods for trimming, and a terminal's OpenCode listens on no port, so this uses its transport. */
export function apiOf({ _client: transport }: PluginClient): Api {
  return async <T>(method: string, url: string, body?: object) => {
    const { data, error } = await transport.request({ method, url, body });
    if (error === undefined) return data as T;
    throw new CoppiceError("unavailable", `OpenCode refused ${method} ${url}: ${describeError(error as NativeError)}`);
  };
}

export function describeError(error: NativeError): string {
  return error.data?.message ?? JSON.stringify(error);
}

export function speakerOf({ agent, model }: SessionInfo): Speaker {
  return { agent, model: model && { providerID: model.providerID, modelID: model.id } };
}

export function said(text: string): { parts: object[] } {
  return { parts: [{ type: "text", text }] };
}
