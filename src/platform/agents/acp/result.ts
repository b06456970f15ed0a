import { RequestError } from "@agentclientprotocol/sdk";
import { messageOf } from "../../../model/errors.ts";
import { keepHead } from "../../../model/text.ts";
import type { Exit } from "../../process/group.ts";
import type { Interruption } from "../../process/watchdog.ts";
import type { AgentRequest, AgentResult } from "../agent.ts";
import { outageInError, outageInOutput } from "../outage.ts";
import type { Conversation, Stop } from "./conversation.ts";
import type { Recorder } from "./recorder.ts";

export type TurnStop = { stop: Stop } | { error: unknown } | { exit: Exit } | { interruption: Interruption };

type TurnOutcome = Pick<AgentResult, "outcome" | "detail">;

const AUTH_REQUIRED = RequestError.authRequired().code;
const LOG_IN = "Run the agent by itself to check its login and its account.";

const STOPS: Record<string, string> = {
  max_tokens: "ran out of tokens",
  max_turn_requests: "reached its limit of model requests",
  refusal: "refused the task",
  cancelled: "cancelled its own turn",
  refused: "kept stopping when it was refused",
};

/** Decides whether the task, the provider or the set-up is to blame, and says what happened. */
export function explain(
  ending: TurnStop,
  conversation: Conversation,
  errorOutput: string,
  { resume }: AgentRequest,
): TurnOutcome {
  const { prompted, recorder, sessionId } = conversation;
  if ("stop" in ending) return explainStop(ending.stop, recorder);

  const say = (outcome: TurnOutcome["outcome"], ...lines: string[]): TurnOutcome => ({
    outcome,
    detail: joinLines(...lines, errorOutput.trim() && `Its error output:\n${errorOutput.trim()}`),
  });
  if ("interruption" in ending) return say(ending.interruption.ending, `The agent ${ending.interruption.reason}.`);

  // An agent that cannot start would fail every task alike. One that cannot resume may still start afresh.
  const blame = prompted || (resume !== undefined && sessionId === undefined) ? "failed" : "unavailable";
  if ("exit" in ending) {
    const when = prompted ? "in the middle of its turn" : "before it was ready";
    return say(outageInOutput(errorOutput) ?? blame, `The agent ${ending.exit.reason} ${when}.`);
  }
  const { error } = ending;
  const cause = describe(error);
  const failed = `The agent ${prompted ? "failed" : "could not start"}: ${cause}`;
  if (!(error instanceof RequestError)) return say(blame, failed);
  const outage = error.code === AUTH_REQUIRED ? "unavailable" : outageInError(`${error.code} ${cause}`);
  return say(outage ?? blame, failed, outage === "unavailable" ? LOG_IN : "");
}

function explainStop(stop: Stop, { lastWords, refusal, brokeDown }: Recorder): TurnOutcome {
  if (brokeDown) return { outcome: outageInError(lastWords) ?? "failed", detail: `The agent failed: ${lastWords}` };
  if (stop === "end_turn") return { outcome: "finished", detail: joinLines(lastWords, refusal) };
  return {
    outcome: "failed",
    detail: joinLines(`The agent ${STOPS[stop] ?? `stopped (${stop})`}.`, refusal, lastWords),
  };
}

function describe(error: unknown): string {
  const data = error instanceof RequestError && error.data ? ` ${JSON.stringify(error.data)}` : "";
  return keepHead(messageOf(error) + data, 4000);
}

function joinLines(...lines: (string | undefined)[]): string {
  return lines.filter(Boolean).join("\n");
}
