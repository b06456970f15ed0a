import type { Caller } from "../../model/caller.ts";
import { type Capabilities, delegate } from "../../model/capabilities/sessions.ts";
import { describeLaunch, sessionLine } from "../../model/session.ts";
import { pageOfList, pageOfText } from "./answer.ts";
import { readInput } from "./arguments.ts";
import type { BackgroundToolName, ToolInput } from "./definitions.ts";

/** MCP clients give up on a call after a minute. */
const LONGEST_WAIT_SECONDS = 50;

type Handlers = {
  [Name in BackgroundToolName]: (capabilities: Capabilities, caller: Caller, input: ToolInput<Name>) => Promise<string>;
};

const HANDLERS: Handlers = {
  async background_task(capabilities, caller, input) {
    const session = await delegate(capabilities, { ...input, caller });
    return `${describeLaunch(session)}\nCarry on: you will be told when it ends. background_output reads it.`;
  },

  async background_output(capabilities, caller, { session_id, wait = 0, page }) {
    const waitMs = Math.min(wait, LONGEST_WAIT_SECONDS) * 1000;
    const { session, text } = await capabilities.require("session.output")(caller, session_id, waitMs);
    return `${sessionLine(session)}\n\n${pageOfText(text, page)}`.trim();
  },

  async background_list(capabilities, _caller, { page }) {
    const sessions = (await capabilities.require("session.list")()).reverse();
    return pageOfList(sessions, page, (shown) => shown.map(sessionLine)) || "There are no background sessions.";
  },

  async background_cancel(capabilities, caller, { session_id }) {
    return sessionLine(await capabilities.require("session.cancel")(caller, session_id));
  },
};

export function runBackgroundTool<Name extends BackgroundToolName>(
  capabilities: Capabilities,
  caller: Caller,
  name: Name,
  args: unknown,
): Promise<string> {
  return HANDLERS[name](capabilities, caller, readInput(name, args));
}
