import type { Caller } from "../../model/caller.ts";
import { Capabilities, type Delegation } from "../../model/capabilities/sessions.ts";
import { CoppiceError, messageOf } from "../../model/errors.ts";
import { checkSize, LIMITS } from "../../model/limits.ts";
import type { Session } from "../../model/session.ts";
import type { SessionHost, SessionRecords } from "./host.ts";

/** The session capabilities, with the same rules whichever host runs the agents. */
export function sessionCapabilities(records: SessionRecords, host: SessionHost): Capabilities {
  const capabilities = new Capabilities();

  async function launch(request: Delegation): Promise<Session> {
    capabilities.emit({ type: "delegation.requested", request });
    const fail = (error: unknown) =>
      capabilities.emit({ type: "delegation.failed", request, reason: messageOf(error) });
    try {
      const { session, over } = await beginTurn(records, host, request);
      const report = (ended: Session) =>
        capabilities.emit(
          ended.status === "finished"
            ? { type: "delegation.finished", request, session: ended }
            : { type: "delegation.failed", request, session: ended, reason: ended.result ?? ended.status },
        );
      over.then(() => records.find(session.id)).then(report, fail);
      return session;
    } catch (error) {
      fail(error);
      throw error;
    }
  }

  capabilities.register("session.spawn", launch);
  capabilities.register("session.resume", launch);
  capabilities.register("session.output", ({ conversation }, id, waitMs) => records.output(conversation, id, waitMs));
  capabilities.register("session.list", () => records.list());
  capabilities.register("session.cancel", (caller, id) => cancel(records, host, caller, id));
  capabilities.register("session.news", ({ conversation }) => records.news(conversation));
  return capabilities;
}

async function beginTurn(
  records: SessionRecords,
  host: SessionHost,
  request: Delegation,
): Promise<{ session: Session; over: Promise<unknown> }> {
  if (request.prompt.trim() === "") throw new CoppiceError("usage", "Give a prompt that says what to do.");
  checkSize("The prompt", Buffer.byteLength(request.prompt), LIMITS.promptBytes);
  const resumed = request.resume === undefined ? undefined : await records.find(request.resume);
  if (resumed) checkResumable(host, resumed, request);

  const turn = await host.prepare(request, resumed);
  const admitted = await records.admit(request, turn.facts).catch(async (error) => {
    await turn.abandon();
    throw error;
  });
  const { session } = admitted;
  const { over } = await turn.begin(admitted).catch(async (error) => {
    await records.end(session.id, session.turns, { status: "failed", result: messageOf(error) });
    throw error;
  });
  return { session, over };
}

function checkResumable(host: SessionHost, session: Session, { agent = session.agent }: Delegation): void {
  requireHost(host, session, "resume");
  const problem =
    (agent !== session.agent && `is a conversation with ${session.agent}, which ${agent} cannot continue`) ||
    (session.status !== "running" && !session.agentSession && "has no conversation that its agent can continue");
  if (problem) throw new CoppiceError("refused", `${session.id} ${problem}. Start a new session.`);
}

/** What a session started goes with it. */
async function cancel(records: SessionRecords, host: SessionHost, caller: Caller, reference: string): Promise<Session> {
  const session = await records.find(reference);
  if (session.status === "running") {
    requireHost(host, session, "cancel");
    if (caller.attempt !== undefined && session.attempt !== caller.attempt)
      throw new CoppiceError("refused", `${session.id} was not started for your task, so it is not yours to cancel.`);
    await host.stop(session);
    await records.end(session.id, session.turns, { status: "cancelled", result: "It was cancelled." });
  }
  // A fork that a person made of it is no deeper than it is, and is theirs to keep.
  const isChild = (each: Session) =>
    each.parent === session.id && each.depth > session.depth && each.host === host.name;
  const children = (await records.list()).filter(isChild);
  await Promise.all(children.map(({ id }) => cancel(records, host, caller, id)));
  return (await records.output(caller.conversation, session.id, 0)).session;
}

function requireHost(host: SessionHost, { id, host: own }: Session, verb: "resume" | "cancel"): void {
  if (own === host.name) return;
  const advice =
    own === "opencode" ? `inside OpenCode, so ${verb} it there` : `outside OpenCode: use "coppice bg ${verb}"`;
  throw new CoppiceError("refused", `${id} was started ${advice}.`);
}
