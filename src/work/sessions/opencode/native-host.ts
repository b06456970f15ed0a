import type { Delegation } from "../../../model/capabilities/sessions.ts";
import { CoppiceError, messageOf } from "../../../model/errors.ts";
import { describeEnds, type Session } from "../../../model/session.ts";
import { oneLine } from "../../../model/text.ts";
import { openTranscript } from "../../../platform/agents/transcript.ts";
import { forkPrompt, preamble } from "../fork/history.ts";
import type { Trimmed } from "../fork/trim.ts";
import type { Admitted, PreparedTurn, SessionHost, SessionRecords, TurnEnd } from "../host.ts";
import { type AgentInfo, type Api, type NativeEvent, type SessionInfo, type Speaker, said, speakerOf } from "./api.ts";
import { trimFork } from "./fork.ts";
import { NativeTurn } from "./turn.ts";

/** Runs sessions as OpenCode's own, in OpenCode's process. */
export class NativeHost implements SessionHost {
  readonly name = "opencode";
  readonly #api: Api;
  readonly #records: SessionRecords;
  readonly #cwd: string;
  /** By OpenCode's id for the session. */
  readonly #live = new Map<string | undefined, { turn: NativeTurn; stop(): Promise<unknown> }>();

  constructor(api: Api, records: SessionRecords, cwd: string) {
    this.#api = api;
    this.#records = records;
    this.#cwd = cwd;
  }

  observe(event: NativeEvent): void {
    this.#live.get(event.properties?.sessionID ?? event.properties?.part?.sessionID)?.turn.observe(event);
  }

  async prepare(request: Delegation, resumed: Session | undefined): Promise<PreparedTurn> {
    const api = this.#api;
    const limits = await this.#records.limits();
    const origin = await api<SessionInfo>("GET", `/session/${resumed?.agentSession ?? request.caller.agentSession}`);
    const speaker = await this.#speakerFor(origin, resumed ? undefined : request.agent);
    const { id } = resumed
      ? origin
      : await (request.fork
          ? api<SessionInfo>("POST", `/session/${origin.id}/fork`, {})
          : api<SessionInfo>("POST", "/session", { parentID: origin.id }));
    const abandon = async () => void (resumed || (await api("DELETE", `/session/${id}`)));

    try {
      const title = oneLine(request.description ?? request.prompt).slice(0, 80);
      // It may do no more than its parent may.
      if (!resumed) await api("PATCH", `/session/${id}`, { title, permission: origin.permission });
      const fork = request.fork ? await trimFork(api, id, limits) : undefined;
      if (fork)
        await api("POST", `/session/${id}/message`, { ...speaker, ...said(preamble(fork.inherited)), noReply: true });
      const { agent = "opencode", model } = speaker;
      return {
        facts: {
          ...{ host: this.name, agent, model: model && `${model.providerID}/${model.modelID}` },
          ...{ cwd: this.#cwd, agentSession: id, pid: process.pid, inherited: fork?.inherited },
        },
        begin: (admitted) => this.#begin(admitted, { id, speaker, prompt: request.prompt, fork, ...limits }),
        abandon,
      };
    } catch (error) {
      await abandon();
      throw error;
    }
  }

  async stop({ id, agentSession }: Session): Promise<void> {
    const live = this.#live.get(agentSession);
    if (!live) throw new CoppiceError("refused", `${id} is running in another OpenCode, so cancel it there.`);
    await live.stop();
  }

  async stopAll(): Promise<void> {
    await Promise.all([...this.#live.values()].map((live) => live.stop()));
  }

  async #begin({ session, transcript: path }: Admitted, plan: TurnPlan): Promise<{ over: Promise<unknown> }> {
    const { id, speaker, fork } = plan;
    const prompt = [describeEnds(await this.#records.news(session.id)), plan.prompt].filter(Boolean).join("\n\n");
    const transcript = openTranscript(path);
    transcript.append({ type: "prompt", text: fork ? forkPrompt(fork.messages, fork.inherited, prompt) : prompt });
    const stopper = new AbortController();
    const limits = { signal: stopper.signal, idleMs: plan.idleTimeout, totalMs: plan.timeout };
    const turn = new NativeTurn(this.#api, id, transcript, limits);
    const over = turn
      .take({ ...speaker, ...said(prompt) })
      .catch((error): TurnEnd => ({ status: "failed", result: messageOf(error) }))
      .then((end) => {
        this.#live.delete(id);
        return this.#records.end(session.id, session.turns, end);
      });
    this.#live.set(id, {
      turn,
      stop() {
        stopper.abort();
        return over;
      },
    });
    return { over };
  }

  /** Here an agent is one of OpenCode's own, such as `build` or `explore`. The default is the caller's. */
  async #speakerFor(origin: SessionInfo, agent: string | undefined): Promise<Speaker> {
    const inherited = speakerOf(origin);
    if (agent === undefined || agent === "opencode") return inherited;
    const agents = (await this.#api<AgentInfo[]>("GET", "/agent")).filter(({ hidden }) => !hidden);
    const chosen = agents.find(({ name }) => name === agent);
    if (chosen) return { agent, model: chosen.model ?? inherited.model };
    const names = agents.map(({ name }) => name).join(", ");
    throw new CoppiceError("usage", `There is no agent "${agent}". Choose from ${names}.`);
  }
}

interface TurnPlan {
  /** OpenCode's id for the session. */
  id: string;
  speaker: Speaker;
  prompt: string;
  fork: Trimmed | undefined;
  timeout: number;
  idleTimeout: number;
}
