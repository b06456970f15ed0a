import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, request, type Server } from "node:http";
import { basename, dirname } from "node:path";
import { json } from "node:stream/consumers";
import { type Answer, type Call, type Reply, replyFor } from "../../model/call.ts";
import type { Caller } from "../../model/caller.ts";
import { CoppiceError } from "../../model/errors.ts";
import { checkSize } from "../../model/limits.ts";

const MOST_BYTES = 4 * 1024 * 1024;

/** Takes agents' calls on a socket, which a sandbox with no network can reach too. Each turn has an address of its own, so no agent can say that it is another. */
export class Channel {
  readonly socket: string;
  readonly #answer: Answer;
  readonly #callers = new Map<string, Caller>();
  #server: Promise<Server> | undefined;

  constructor(socket: string, answer: Answer) {
    this.socket = socket;
    this.#answer = answer;
  }

  /** The address is good for as long as `work` takes. */
  async serve<T>(caller: Caller, work: (line: string) => Promise<T>): Promise<T> {
    this.#server ??= this.#listen();
    await this.#server;
    const path = `/${randomUUID()}`;
    this.#callers.set(path, caller);
    return work(this.socket + path).finally(() => this.#callers.delete(path));
  }

  async close(): Promise<void> {
    (await this.#server)?.close().closeAllConnections();
  }

  async #listen(): Promise<Server> {
    const server = createServer(async (incoming, response) => {
      response.end(JSON.stringify(await this.#take(incoming).catch(replyFor)));
    });
    await once(server.listen(this.socket), "listening");
    return server;
  }

  async #take(incoming: IncomingMessage): Promise<Reply> {
    requireSmall(Number(incoming.headers["content-length"] ?? Number.POSITIVE_INFINITY));
    // Read first: the turn may end meanwhile, and a reply that overtakes a long call breaks its connection.
    const call = (await json(incoming)) as Call;
    const caller = this.#callers.get(incoming.url ?? "");
    if (!caller) throw new CoppiceError("stale", "Your turn is over, so you can change nothing more. Stop here.");
    return this.#answer(caller, call);
  }
}

/** The agent's end. */
export async function sendOverChannel(line: string, call: Call): Promise<Reply> {
  const body = Buffer.from(JSON.stringify(call));
  requireSmall(body.length);
  try {
    return await new Promise<Reply>((resolve, reject) => {
      const target = { socketPath: dirname(line), path: `/${basename(line)}` };
      request({ ...target, method: "POST", agent: false }, (response) => resolve(json(response) as Promise<Reply>))
        .on("error", reject)
        .end(body);
    });
  } catch (cause) {
    // An agent's own sandbox looks the same from here as a run that has ended.
    const advice = "If your shell has no network, use Coppice's tools instead. Otherwise your turn is over.";
    throw new CoppiceError("unavailable", `The process that started you cannot be reached. ${advice}`, { cause });
  }
}

function requireSmall(bytes: number): void {
  checkSize("An agent's call", bytes, MOST_BYTES);
}
