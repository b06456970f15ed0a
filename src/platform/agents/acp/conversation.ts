import { setImmediate as nextTurn } from "node:timers/promises";
import {
  type ClientConnection,
  type ContentBlock,
  client,
  type PromptResponse,
  type StopReason,
  type Stream,
} from "@agentclientprotocol/sdk";
import type { AgentRequest, PermissionPolicy } from "../agent.ts";
import type { Arrangement, Watch, Watcher } from "./arrangement.ts";
import type { ToolCall } from "./calls.ts";
import { type Form, questionIn } from "./forms.ts";
import { answer, judge, type Permission } from "./permissions.ts";
import type { AcpProgram } from "./program.ts";
import { Recorder } from "./recorder.ts";
import { chooseModel, openSession } from "./session.ts";

/** `refused` is an agent that kept stopping because a permission was refused, and `stalled` one that would have sat out an outage. */
export type Stop = StopReason | "refused" | "stalled";

const MAX_NUDGES = 2;
const CUT_SHORT = "You were interrupted while working on the above. What you had changed is still in the folder.";
/** How long an agent may wait for its provider, at once and in all. The run does better, as it can hand the task to another. */
const PATIENCE_MS = { once: 60_000, inAll: 5 * 60_000 };

/** The client's side of the protocol for one turn. It knows nothing of processes. */
export class Conversation {
  readonly recorder: Recorder;
  sessionId: string | undefined;
  /** Until the agent has its prompt, no failure is the task's. */
  prompted = false;

  readonly #program: AcpProgram;
  readonly #policy: PermissionPolicy;
  readonly #request: AgentRequest;
  readonly #connection: ClientConnection;
  #watch: Watch | undefined;
  #canBeSteered = false;
  #lastPrompt = "";
  /** The prompts that it has yet to answer. A message that is sent mid-turn may be one of them. */
  readonly #unanswered: Promise<PromptResponse>[] = [];
  #cancelled = false;
  #isStalled = false;

  constructor(stream: Stream, program: AcpProgram, policy: PermissionPolicy, request: AgentRequest) {
    this.#program = program;
    this.#policy = policy;
    this.#request = request;
    this.recorder = new Recorder(request);
    this.#connection = client({ name: "coppice" })
      .onNotification("session/update", ({ params }) => {
        this.recorder.update(params.update);
        this.#endIfStalled();
      })
      .onRequest("session/request_permission", ({ params }) => {
        if (this.#cancelled) return { outcome: { outcome: "cancelled" } };
        return answer(params.options, this.#judge(this.recorder.describe(params.toolCall)).allowed);
      })
      .onRequest("elicitation/create", async ({ params }) => {
        if (!request.onQuestion || params.mode !== "form") return { action: "decline" };
        await request.onQuestion(questionIn(params as Form));
        // The answer may be hours away, and comes in a later turn.
        setImmediate(() => this.cancel());
        return { action: "cancel" };
      })
      .connect(stream);
  }

  /** `onActivity` is told of signs of life that do not come over the protocol. */
  async run({ watch }: Arrangement, onActivity: () => void): Promise<Stop> {
    const sessionId = await this.#open();
    this.#watch = await watch?.(sessionId, this.#watcher(onActivity));
    this.#request.onSteerable?.((message) => this.#steer(sessionId, message));
    let stop = await this.#say(sessionId, this.#request.prompt);
    while (stop === "end_turn") {
      const message = await this.#request.nextMessage?.();
      if (message === undefined) break;
      stop = await this.#say(sessionId, message);
    }
    return stop;
  }

  async #say(sessionId: string, message: string): Promise<Stop> {
    let text = message;
    // Some agents drop the whole task at a refusal and wait for a person to say what to do instead.
    for (let nudges = 0; nudges <= MAX_NUDGES; nudges++) {
      const stop = await this.#prompt(sessionId, text);
      if (this.#isStalled) return "stalled";
      const { refusal, haltedByRefusal } = this.recorder;
      const halted = stop === "cancelled" ? refusal !== undefined : stop === "end_turn" && haltedByRefusal;
      if (!halted) return stop;
      text = `${refusal} Carry on without it, or say why the task cannot be done.`;
    }
    return "refused";
  }

  /** Asks the agent to stop, and sends it no further prompt. */
  cancel(): void {
    this.#cancelled = true;
    const { sessionId } = this;
    if (sessionId) this.#connection.agent.notify("session/cancel", { sessionId }).catch(() => {});
  }

  close(): void {
    this.#connection.close();
    this.#watch?.close();
  }

  #judge(call: ToolCall): Permission {
    const verdict = judge(call, this.#policy, this.#request);
    this.recorder.permission(call, verdict);
    return verdict;
  }

  #watcher(onActivity: () => void): Watcher {
    return {
      onActivity,
      onPermission: (call) => this.#judge(call),
      onUsage: (usage) => this.recorder.count(usage),
      onRetry: (words, at) => {
        this.recorder.retrying({ words });
        if (at - Date.now() > PATIENCE_MS.once) this.recorder.resetsAt = at;
        this.#endIfStalled();
      },
    };
  }

  #endIfStalled(): void {
    const { providerError, resetsAt } = this.recorder;
    if (!providerError || this.#cancelled) return;
    this.#isStalled = resetsAt !== undefined || Date.now() - providerError.since > PATIENCE_MS.inAll;
    if (this.#isStalled) this.cancel();
  }

  async #open(): Promise<string> {
    const { agent } = this.#connection;
    const session = await openSession(agent, this.#request, this.#program.sessionMeta);
    this.#canBeSteered = session.canBeSteered;
    const { sessionId } = session;
    this.sessionId = sessionId;
    this.#request.onOpen?.(sessionId);
    if (this.#request.model !== undefined) await chooseModel(agent, session, this.#request.model);
    const modeId = this.#program.asking?.[this.#policy]?.mode;
    if (modeId) await agent.request("session/set_mode", { sessionId, modeId });
    return sessionId;
  }

  async #prompt(sessionId: string, text: string): Promise<StopReason> {
    // The SDK delivers a response ahead of the updates that arrived with it.
    await nextTurn();
    if (this.#cancelled) return "cancelled";
    this.prompted = true;
    this.#send(sessionId, text);
    for (;;) {
      const response = await this.#unanswered[0]
        ?.finally(() => Promise.all([nextTurn(), this.#watch?.caughtUp()]))
        .finally(() => this.#unanswered.shift());
      if (response) this.recorder.response(response);
      if (this.#unanswered.length === 0) return response?.stopReason ?? "cancelled";
    }
  }

  #send(sessionId: string, text: string): void {
    this.#lastPrompt = text;
    this.recorder.prompt(text);
    const answered = this.#connection.agent.request("session/prompt", { sessionId, prompt: this.#blocksOf(text) });
    // If an earlier one fails, nobody awaits this.
    answered.catch(() => {});
    this.#unanswered.push(answered);
  }

  /** False if the message must wait until the agent stops. */
  async #steer(sessionId: string, text: string): Promise<boolean> {
    if (this.#cancelled || this.#unanswered.length === 0) return false;
    if (!this.#canBeSteered) {
      const { secondPrompt } = this.#program;
      if (secondPrompt === "joins") this.#send(sessionId, text);
      if (secondPrompt === "replaces") this.#send(sessionId, [this.#lastPrompt, CUT_SHORT, text].join("\n\n"));
      return secondPrompt !== undefined;
    }
    // Without this, a message that comes too late would start a turn that nothing awaits.
    const _meta = { steering: { idleBehavior: "promptRequired" } };
    const reply = await this.#connection.agent.request<{ outcome?: string }>("_session/steering", {
      sessionId,
      prompt: this.#blocksOf(text),
      _meta,
    });
    if (reply.outcome === "injected") this.recorder.prompt(text);
    return reply.outcome === "injected";
  }

  #blocksOf(text: string): ContentBlock[] {
    return [{ type: "text", text: asPlainText(text, this.#program) }];
  }
}

/** Task text is untrusted: it must neither run one of the agent's own commands nor attach a file. */
function asPlainText(text: string, { expandsMentions }: AcpProgram): string {
  const plain = /^\s*[/$]/.test(text) ? `Request:\n${text}` : text;
  return expandsMentions ? plain.replace(/(?<![\w\\/"'`])@(?=\S)/g, "\\@") : plain;
}
