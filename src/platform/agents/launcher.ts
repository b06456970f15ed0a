import { mkdirSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { type Answer, type Call, replyFor, valueIn } from "../../model/call.ts";
import type { Caller } from "../../model/caller.ts";
import type { Question } from "../../model/question.ts";
import type { Supervisor } from "../process/supervisor.ts";
import type { Place } from "../sandbox/place.ts";
import type { Sandbox } from "../sandbox/sandbox.ts";
import type { Agent, AgentEvent, AgentRequest, AgentResult } from "./agent.ts";
import { Channel } from "./channel.ts";
import { CHANNEL_VARIABLE, writeAddress } from "./channel-address.ts";
import { Mailbox } from "./mailbox.ts";
import { toolServer, writeCommandInto } from "./tool-server.ts";
import { openTranscript } from "./transcript.ts";

export interface TurnRequest
  extends Omit<AgentRequest, "cwd" | "env" | "enclose" | "mcpServers" | "onStart" | keyof Exchanges> {
  agent: Agent;
  caller: Caller;
  place: Place;
  /** What the sandbox keeps its conversation under. Turns that are to resume one another need the same. The default is its role on its task. */
  memory?: string;
  /** Where to record it. Absent on a fleet worker, whose run does that. */
  transcript?: string | undefined;
  /** Calls that are made on the agent's behalf. Whatever words the first two give, the agent is told. */
  calls?: AgentCalls | undefined;
  /** Added to the user's environment. */
  env?: Record<string, string>;
}

export interface AgentCalls {
  /** Made now and then while it works. */
  listening: Call;
  /** Made whenever it would end its turn. */
  closing: Call;
  asking(question: Question): Call;
}

type Exchanges = Pick<AgentRequest, "nextMessage" | "onSteerable" | "onQuestion">;

const LISTEN_MS = 1500;

/** One go of an agent. */
export interface Turn {
  /** Gives the agent a message before its turn ends. False if that was too late, or it holds no conversation. */
  send(message: string): Promise<boolean>;
  cancel(): void;
  /** No process of the agent's is left when this settles. */
  result: Promise<AgentResult>;
}

/** Starts every turn, be it work, a review, a plan or a background session. */
export class Launcher {
  readonly #sandbox: Sandbox;
  readonly #supervisor: Supervisor;
  readonly #answer: Answer;
  readonly #channel: Channel;
  readonly #bin: string;

  /** `answer` performs the operations that its agents ask for. */
  constructor(sandbox: Sandbox, answer: Answer) {
    const { supervisor } = sandbox;
    this.#sandbox = sandbox;
    this.#supervisor = supervisor;
    this.#answer = answer;
    this.#channel = new Channel(join(supervisor.temporary, "channel"), answer);
    this.#bin = join(supervisor.records, "bin");
    mkdirSync(this.#bin, { recursive: true });
    writeCommandInto(this.#bin);
  }

  launch(request: TurnRequest): Turn {
    const cancelling = new AbortController();
    const signal = AbortSignal.any([request.signal, cancelling.signal]);
    const caller = { ...request.caller, checkout: request.place.folder, isUnconfined: !this.#sandbox.isOn };
    const { calls } = request;
    const wordsFrom = (call: Call) => async () => {
      const reply = await this.#answer(caller, call).catch(replyFor);
      return "value" in reply && typeof reply.value === "string" ? reply.value : undefined;
    };
    const mailbox = new Mailbox();
    const sources = calls ? [calls.listening, calls.closing].map(wordsFrom) : [];
    const exchanges: Exchanges = {
      nextMessage: async () => (signal.aborted ? undefined : mailbox.next(...sources)),
      onSteerable: (steer) => mailbox.steerWith(steer),
      onQuestion:
        calls && (async (question) => valueIn(await this.#answer(caller, calls.asking(question))) as undefined),
    };
    let timer: NodeJS.Timeout | undefined;
    const listen = () => {
      if (calls)
        timer = setTimeout(() => mailbox.collect(wordsFrom(calls.listening)).then(() => timer && listen()), LISTEN_MS);
    };
    listen();
    return {
      send: (message) => mailbox.send(message),
      cancel: () => cancelling.abort(),
      result: this.#channel
        .serve(caller, (line) => this.#take({ ...request, signal }, line, exchanges))
        .finally(() => {
          clearTimeout(timer);
          timer = undefined;
          mailbox.close();
        }),
    };
  }

  close(): Promise<void> {
    return this.#channel.close();
  }

  async #take(
    { agent, caller, place, memory, ...request }: TurnRequest,
    line: string,
    exchanges: Exchanges,
  ): Promise<AgentResult> {
    const transcript = request.transcript === undefined ? undefined : openTranscript(request.transcript);
    const cwd = place.folder;
    const enclose = this.#sandbox.enclose({
      ...place,
      readable: [...place.readable, this.#bin, this.#channel.socket],
      agent: { name: agent.name, memory: memory ?? `${caller.role}-${caller.task}`, resumes: request.resume },
    });
    const env = this.#sandbox.environment({
      ...request.env,
      [CHANNEL_VARIABLE]: writeAddress({ line, checkout: cwd, commonDir: dirname(this.#supervisor.stateDir) }),
      COPPICE_ROLE: caller.role,
      COPPICE_TASK_ID: caller.task ?? "",
      COPPICE_ATTEMPT_ID: caller.attempt ?? "",
      COPPICE_ACTOR: caller.actor ?? "",
      PATH: [this.#bin, request.env?.PATH ?? process.env.PATH].filter(Boolean).join(delimiter),
    });
    const onEvent = (event: AgentEvent) => {
      transcript?.append(event);
      request.onEvent?.(event);
    };
    try {
      return await this.#supervisor.track("agent", (onStart) =>
        agent.run({
          ...request,
          cwd,
          env,
          enclose,
          mcpServers: [toolServer(cwd, env)],
          onStart,
          onEvent,
          ...exchanges,
        }),
      );
    } finally {
      transcript?.close();
    }
  }
}
