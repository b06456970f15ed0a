import type { Caller } from "../model/caller.ts";
import type { Capabilities } from "../model/capabilities/sessions.ts";
import type { SessionRecords } from "../work/sessions/host.ts";
import { apiOf, type NativeEvent, type PluginClient } from "../work/sessions/opencode/api.ts";
import { Messenger, type Parents } from "../work/sessions/opencode/messenger.ts";
import { NativeHost } from "../work/sessions/opencode/native-host.ts";
import { sessionCapabilities } from "../work/sessions/provide.ts";

export interface OpenCodeSessions {
  capabilities: Capabilities;
  callerIn(agentSession: string): Promise<Caller>;
  observe(event: NativeEvent): void;
  stopAll(): Promise<void>;
}

/** Background sessions that are OpenCode's own, and run in its process. `call` reaches their records. */
export function openCodeSessions(
  client: PluginClient,
  cwd: string,
  call: (operation: string, input: unknown) => Promise<unknown>,
): OpenCodeSessions {
  const forward =
    (_: object, method: string) =>
    (...args: unknown[]) =>
      call("session records", { method, args });
  const records = new Proxy({}, { get: forward }) as SessionRecords & Parents;
  const api = apiOf(client);
  const host = new NativeHost(api, records, cwd);
  const messenger = new Messenger(api, records);
  const capabilities = sessionCapabilities(records, host);
  capabilities.observe(({ type, request: { caller } }) => {
    if (type !== "delegation.requested" && caller.agentSession) messenger.tell(caller.agentSession);
  });
  return {
    capabilities,
    callerIn: async (agentSession) => (await records.identify(agentSession)).caller,
    observe(event) {
      host.observe(event);
      messenger.observe(event);
    },
    stopAll: () => host.stopAll(),
  };
}
