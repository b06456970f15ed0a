import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { RequestError } from "@agentclientprotocol/sdk";
import { CoppiceError } from "../../../model/errors.ts";
import { startAwakeTimer } from "../../process/awake-timer.ts";
import { type Exit, startGroup } from "../../process/group.ts";
import { Tail } from "../../process/tail.ts";
import { CANCELLED, type Interruption, startWatchdog } from "../../process/watchdog.ts";
import type { AgentRequest, AgentResult, PermissionPolicy } from "../agent.ts";
import type { Arrangement } from "./arrangement.ts";
import { dig } from "./calls.ts";
import { Conversation, type Stop } from "./conversation.ts";
import { messagesOf } from "./messages.ts";
import type { AcpProgram } from "./program.ts";
import { explain, type TurnStop } from "./result.ts";

const ERROR_CHARACTERS = 4000;

/** How long an agent has to answer a cancellation, or to exit once its connection has broken. */
const SETTLE_MS = 2000;

/** How long each start may be silent before the prompt. OpenCode sometimes hangs there, and another start costs nothing. */
const START_LIMITS_MS = { first: 60_000, later: 5 * 60_000 };

/** Starts the program, has it take one turn of a new or earlier conversation, and ends it. */
export async function takeTurn(
  program: AcpProgram,
  policy: PermissionPolicy,
  request: AgentRequest,
): Promise<AgentResult> {
  const whole = { ...request, env: { ...request.env, ...program.env } };
  const arrangement = (await program.arrange?.(whole, policy)) ?? {};
  const start = (arranged: Arrangement, limitMs: number) => startOnce(program, policy, whole, arranged, limitMs);
  let last = await start(arrangement, START_LIMITS_MS.first);
  if (last.hung) last = await start(arrangement, START_LIMITS_MS.later);
  if (last.result.outcome === "unavailable" && !last.prompted && arrangement.otherwise)
    last = await start(arrangement.otherwise, START_LIMITS_MS.later);
  return last.result;
}

async function startOnce(
  program: AcpProgram,
  policy: PermissionPolicy,
  request: AgentRequest,
  arrangement: Arrangement,
  startLimitMs: number,
): Promise<{ result: AgentResult; prompted?: boolean; hung?: boolean }> {
  if (request.signal.aborted)
    return { result: { outcome: "cancelled", detail: `The agent ${CANCELLED.reason}.`, usage: {} } };
  const command = [...program.command, ...(arrangement.args ?? [])];
  const env = { ...request.env, ...arrangement.env };
  const tidy = arrangement.prepare?.();
  const group = await startGroup(command, ["pipe", "pipe", "pipe"], { ...request, env, isAgent: true });
  const child = group.child as ChildProcessWithoutNullStreams;
  const watchdog = startWatchdog(request);
  const errors = new Tail(ERROR_CHARACTERS);

  // A listener's failure, such as a full disk under the transcript, ends the turn and not the process.
  let fail: (ending: TurnStop) => void;
  const broken = new Promise<TurnStop>((resolve) => {
    fail = resolve;
  });
  // OpenCode and Gemini CLI call a command completed whatever its exit status.
  const commands = new Set<string>();
  const onEvent: AgentRequest["onEvent"] = (event) => {
    try {
      request.onEvent?.(event);
      if (event.type !== "tool") return;
      if (event.kind === "execute" || dig(event.input, "command")) commands.add(event.id);
      if (event.output !== undefined && (commands.delete(event.id) || event.status === "failed"))
        group.explain(event.output);
    } catch (error) {
      fail({ error });
    }
  };

  const conversation = new Conversation(
    messagesOf(child),
    request.enclose ? confined(program, policy) : program,
    policy,
    { ...request, onEvent },
  );
  const starting = startAwakeTimer(startLimitMs, () => conversation.prompted || fail({ silentMs: startLimitMs }));
  child.stdout.on("data", (bytes: Buffer) => {
    watchdog.feed();
    starting.restart();
    // A program that does not speak the protocol explains itself here.
    if (!conversation.sessionId && !/^\s*\{|\}\s*$/.test(`${bytes}`)) errors.add(`${bytes}`);
  });
  child.stderr.setEncoding("utf8").on("data", (text: string) => {
    errors.add(text);
    onEvent({ type: "output", text });
  });

  const running = conversation.run(arrangement, watchdog.feed);
  const ending = await Promise.race([converse(conversation, running, group.exited, watchdog.interrupted), broken]);
  watchdog.stop();
  starting.stop();
  conversation.close();
  await group.end(child.stderr).finally(tidy);
  const { sessionId, recorder, prompted } = conversation;
  const result = explain(ending, conversation, errors.text, request);
  const advice = result.outcome === "finished" ? [] : group.explain(result.detail);
  const detail = [result.detail, ...advice].join("\n");
  return { result: { ...result, detail, usage: recorder.usage, sessionId }, prompted, hung: "silentMs" in ending };
}

function confined(program: AcpProgram, policy: PermissionPolicy): AcpProgram {
  const { confinedMode: mode } = program;
  return mode ? { ...program, asking: { [policy]: { mode } } } : program;
}

async function converse(
  conversation: Conversation,
  running: Promise<Stop>,
  exited: Promise<Exit>,
  interrupted: Promise<Interruption>,
): Promise<TurnStop> {
  const died = exited.then((exit): TurnStop => ({ exit }));
  const answered = running.then(
    (stop): TurnStop => ({ stop }),
    // When the connection breaks, the exit status says more than the broken connection does.
    (error) => (error instanceof RequestError || error instanceof CoppiceError ? { error } : briefly(died, { error })),
  );
  // Its last answer may still be on the way when it exits.
  const over = Promise.race([answered, died.then((ending) => briefly(answered, ending))]);
  const first = await Promise.race([over, interrupted]);
  if (!("ending" in first)) return first;
  conversation.cancel();
  // Answering lets it end its own commands, save the conversation and report what it spent.
  if (conversation.prompted) await briefly(over, undefined);
  return { interruption: first };
}

function briefly<T>(promise: Promise<T>, otherwise: T): Promise<T> {
  return Promise.race([promise, sleep(SETTLE_MS, otherwise, { ref: false })]);
}
