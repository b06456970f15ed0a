import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { CoppiceError, messageOf } from "../../../model/errors.ts";
import { CALL, type Call } from "../protocol.ts";

const MOST_BYTES = 4 * 1024 * 1024;

export interface Relay {
  /** Has a secret in it. An attempt's id goes on the end. */
  url: string;
  close(): void;
}

/** Takes agents' calls on loopback, so that they reach the coordinator without knowing the database. */
export async function openRelay(forward: (attempt: string, call: Call) => Promise<unknown>): Promise<Relay> {
  const prefix = `/${randomUUID()}/`;
  async function answer(request: IncomingMessage): Promise<unknown> {
    if (!request.url?.startsWith(prefix)) throw new CoppiceError("refused", "That is not this worker's address.");
    if (!(Number(request.headers["content-length"]) <= MOST_BYTES))
      throw new CoppiceError("limit_exceeded", "A call from a worker may be at most 4 MiB.");
    return forward(request.url.slice(prefix.length), CALL.parse(await json(request)));
  }
  const server = createServer(async (request, response) => {
    const reply = await answer(request).then(
      (value) => ({ value }),
      (error) => ({
        error: { code: error instanceof CoppiceError ? error.code : "unavailable", message: messageOf(error) },
      }),
    );
    response.end(JSON.stringify(reply));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}${prefix}`,
    close: () => server.close().closeAllConnections(),
  };
}
