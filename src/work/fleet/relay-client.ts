import { once } from "node:events";
import { type IncomingMessage, request } from "node:http";
import { json } from "node:stream/consumers";
import { CoppiceError, type ErrorCode } from "../../model/errors.ts";
import type { Call } from "./protocol.ts";

/** From an agent on a worker: has the coordinator, which holds the tasks, do this. */
export async function askCoordinator<Answer>(relay: string, call: Call): Promise<Answer> {
  // With no agent, no proxy is used.
  const asking = request(`${relay}${process.env.COPPICE_ATTEMPT_ID}`, { method: "POST", agent: false });
  const [response] = await once(asking.end(JSON.stringify(call)), "response").catch(() => {
    throw new CoppiceError(
      "unavailable",
      "The worker that started you cannot be reached, and the tasks are behind it.",
    );
  });
  const reply = (await json(response as IncomingMessage)) as {
    value: Answer;
    error?: { code: ErrorCode; message: string };
  };
  if (reply.error) throw new CoppiceError(reply.error.code, reply.error.message);
  return reply.value;
}
