import { RequestError } from "@agentclientprotocol/sdk";
import { formatDuration } from "../../../model/duration.ts";
import { messageOf } from "../../../model/errors.ts";
import { keepHead } from "../../../model/text.ts";
import type { Exit } from "../../process/group.ts";
import type { Interruption } from "../../process/watchdog.ts";
import type { AgentRequest, AgentResult } from "../agent.ts";
import { causeInError, errorInOutput, type Failure, failureFrom, failureIn, plainCauseIn } from "../outage.ts";
import { resetTimeIn } from "../reset-time.ts";
import type { Conversation, Stop } from "./conversation.ts";
import { causeOf } from "./errors.ts";
import type { Recorder } from "./recorder.ts";

export type TurnStop =
  | { stop: Stop }
  | { error: unknown }
  | { exit: Exit }
  | { interruption: Interruption }
  /** It hung before it had its prompt. */
  | { silentMs: number };

type TurnOutcome = Pick<AgentResult, "outcome" | "detail"> & Omit<Failure, "outcome">;

const TOO_MANY_REQUESTS = 429;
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

  const say = (...lines: (string | undefined)[]): string =>
    joinLines(...lines, errorOutput.trim() && `Its error output:\n${errorOutput.trim()}`);
  if ("interruption" in ending) {
    const { ending: outcome, reason } = ending.interruption;
    const outage = outcome === "timed_out" ? outageRetried(recorder) : undefined;
    return { outcome, ...outage, detail: say(`The agent ${reason}.`, outage && recorder.providerError?.words) };
  }

  // An agent that cannot start would fail every task alike. One that cannot resume may still start afresh.
  const otherwise = prompted || (resume !== undefined && sessionId === undefined) ? undefined : "unusable";
  if ("silentMs" in ending) {
    const hung = `The agent was silent for ${formatDuration(ending.silentMs)} before it was ready.`;
    return { ...failureFrom(otherwise, hung), detail: say(hung) };
  }
  if ("exit" in ending) {
    const exited = `The agent ${ending.exit.reason} ${prompted ? "in the middle of its turn" : "before it was ready"}.`;
    const words = errorInOutput(errorOutput);
    return { ...failureFrom(plainCauseIn(words) ?? otherwise, joinLines(exited, words)), detail: say(exited) };
  }
  const { error } = ending;
  const words = describe(error);
  const failed = `The agent ${prompted ? "failed" : "could not start"}: ${words}`;
  if (!(error instanceof RequestError)) return { ...failureFrom(otherwise, words), detail: say(failed) };
  // An agent tries again only after an error that it expects to pass.
  const cause = causeOf({ code: error.code, data: error.data, words }) ?? (recorder.providerError && "unreachable");
  // Gemini CLI has one sentence for every limit, and logs the provider's.
  const logged = error.code === TOO_MANY_REQUESTS ? (resetTimeIn(words) ?? resetTimeIn(errorOutput)) : undefined;
  const failure = failureFrom(cause ?? otherwise, words, recorder.resetsAt ?? logged);
  return { ...failure, detail: say(failed, cause && failure.outage?.kind === "unusable" ? LOG_IN : "") };
}

/** The outage that an agent was waiting out by itself. */
function outageRetried({ providerError, resetsAt }: Recorder): Failure | undefined {
  const otherwise = resetsAt === undefined ? "unreachable" : "limited";
  return providerError && failureFrom(causeOf(providerError) ?? otherwise, providerError.words, resetsAt);
}

function explainStop(stop: Stop, recorder: Recorder): TurnOutcome {
  const { lastWords, refusal, brokeDown, providerError } = recorder;
  if (stop === "stalled") {
    const detail = joinLines("The agent was waiting for its provider.", providerError?.words);
    return { ...(outageRetried(recorder) ?? failureIn({ kind: "unreachable" })), detail };
  }
  if (brokeDown)
    return { ...failureFrom(causeInError(lastWords), lastWords), detail: `The agent failed: ${lastWords}` };
  if (stop === "end_turn") return { outcome: "finished", detail: joinLines(lastWords, refusal) };
  return {
    outcome: "failed",
    isTooLong: stop === "max_tokens",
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
