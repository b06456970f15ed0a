import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, request, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import type { Answer, Call, Reply } from "../../model/call.ts";
import { replyFor } from "../../model/call.ts";
import type { Caller } from "../../model/caller.ts";
import { CoppiceError } from "../../model/errors.ts";
import { checkSize } from "../../model/limits.ts";

const MOST_BYTES = 4 * 1024 * 1024;

/** Takes agents' calls on loopback. Each turn has an address of its own, so no agent can say that it is another. */
export class Channel {
  readonly #answer: Answer;
  readonly #callers = new Map<string, Caller>();
  #server: Promise<Server> | undefined;

  constructor(answer: Answer) {
    this.#answer = answer;
  }

  /** The address is good for as long as `work` takes. */
  async serve<T>(caller: Caller, work: (url: string) => Promise<T>): Promise<T> {
    this.#server ??= this.#listen();
    const { port } = (await this.#server).address() as AddressInfo;
    const path = `/${randomUUID()}`;
    this.#callers.set(path, caller);
    return work(`http://127.0.0.1:${port}${path}`).finally(() => this.#callers.delete(path));
  }

  async close(): Promise<void> {
    (await this.#server)?.close().closeAllConnections();
  }

  async #listen(): Promise<Server> {
    const server = createServer(async (incoming, response) => {
      response.end(JSON.stringify(await this.#take(incoming).catch(replyFor)));
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    return server;
  }

  async #take(incoming: IncomingMessage): Promise<Reply> {
    const caller = this.#callers.get(incoming.url ?? "");
    if (!caller) throw new CoppiceError("stale", "Your turn is over, so you can change nothing more. Stop here.");
    requireSmall(Number(incoming.headers["content-length"] ?? Number.POSITIVE_INFINITY));
    return this.#answer(caller, (await json(incoming)) as Call);
  }
}

/** The agent's end. */
export async function sendOverChannel(url: string, call: Call): Promise<Reply> {
  const body = Buffer.from(JSON.stringify(call));
  requireSmall(body.length);
  // With no agent, no proxy is used.
  const asking = request(url, { method: "POST", agent: false }).end(body);
  const [response] = await once(asking, "response").catch(() => {
    throw new CoppiceError(
      "unavailable",
      "The process that started you cannot be reached, and the tasks are behind it.",
    );
  });
  return (await json(response as IncomingMessage)) as Reply;
}

function requireSmall(bytes: number): void {
  checkSize("An agent's call", bytes, MOST_BYTES);
}
