import { type ClientContext, type NewSessionResponse, PROTOCOL_VERSION, RequestError } from "@agentclientprotocol/sdk";
import manifest from "../../../../package.json" with { type: "json" };
import { CoppiceError, messageOf } from "../../../model/errors.ts";
import { keepHead } from "../../../model/text.ts";
import type { AgentRequest, McpServer } from "../agent.ts";

/** Opens a new conversation or an earlier one. Either way it gets the same folder and tools. */
export async function openSession(
  agent: ClientContext,
  request: AgentRequest,
  _meta?: Record<string, unknown>,
): Promise<NewSessionResponse & { canBeSteered: boolean }> {
  const {
    protocolVersion,
    agentCapabilities: can,
    _meta: extensions,
  } = await agent.request("initialize", {
    protocolVersion: PROTOCOL_VERSION,
    clientInfo: { name: manifest.name, version: manifest.version },
    clientCapabilities: request.onQuestion ? { elicitation: { form: {} } } : {},
  });
  if (protocolVersion !== PROTOCOL_VERSION) {
    throw new CoppiceError(
      "unavailable",
      `It speaks version ${protocolVersion} of the protocol, and Coppice speaks ${PROTOCOL_VERSION}.`,
    );
  }
  const { cwd, resume: sessionId } = request;
  const setting = { cwd, mcpServers: (request.mcpServers ?? []).map(toProtocol), _meta };
  const canBeSteered = Object(extensions?.steering).supported === true;
  if (sessionId === undefined) return { ...(await agent.request("session/new", setting)), canBeSteered };
  if (!can?.sessionCapabilities?.resume && !can?.loadSession)
    throw new CoppiceError("unavailable", "It cannot resume a conversation.");
  const method = can.sessionCapabilities?.resume ? "session/resume" : "session/load";
  return { ...(await agent.request(method, { ...setting, sessionId })), sessionId, canBeSteered };
}

export async function chooseModel(agent: ClientContext, session: NewSessionResponse, model: string): Promise<void> {
  const { sessionId, configOptions } = session;
  const option = configOptions?.filter((each) => each.type === "select").find((each) => each.category === "model");
  const choices = option?.options.flatMap((each) => ("options" in each ? each.options : [each])) ?? [];
  // A name that is not listed is still tried: agents accept aliases, and models newer than their lists.
  const value = (choices.find((each) => each.value === model) ?? choices.find((each) => each.name === model))?.value;
  try {
    if (option)
      await agent.request("session/set_config_option", { sessionId, configId: option.id, value: value ?? model });
    else await agent.request("session/set_model", { sessionId, modelId: model });
  } catch (cause) {
    if (!(cause instanceof RequestError)) throw cause;
    const offer = option ? ` It offers ${keepHead(choices.map((each) => each.value).join(", "), 1000)}.` : "";
    throw new CoppiceError("unavailable", `It cannot use the model "${model}" (${messageOf(cause)}).${offer}`, {
      cause,
    });
  }
}

function toProtocol({
  env,
  ...server
}: McpServer): Omit<McpServer, "env"> & { env: { name: string; value: string }[] } {
  return { ...server, env: Object.entries(env).map(([name, value]) => ({ name, value })) };
}
