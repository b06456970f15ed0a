import { randomBytes } from "node:crypto";
import { EventEmitter, once } from "node:events";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import type { Client } from "../../app/client.ts";
import { readSubmissions, watchForChanges } from "../../app/operations/board.ts";
import { CoppiceError, hasCode, messageOf } from "../../model/errors.ts";
import { boardApp } from "./app.ts";

const LOOPBACK = "127.0.0.1";
const USUAL_PORT = 4747;

export interface BoardOptions {
  /** Without one it takes its usual port, or any that is free. */
  port?: number;
  signal: AbortSignal;
  onListening(url: string): void;
  warn(message: string): void;
}

/** Serves the board until `signal` aborts, and then until a check that it has started has been cleared up. */
export async function serveBoard(client: Client, { port, signal, onListening, warn }: BoardOptions): Promise<void> {
  // Whatever would refuse every request refuses this one, before an address is printed.
  await client.call(readSubmissions, { limit: 0 });
  const token = randomBytes(24).toString("base64url");
  const changes = new EventEmitter().setMaxListeners(0);
  const app = boardApp({ client, signal, warn }, token, changes);
  const underWay = new Set<Promise<Response>>();
  const server = createServer(
    getRequestListener((request) => {
      const response = Promise.resolve(app.fetch(request)).finally(() => underWay.delete(response));
      underWay.add(response);
      return response;
    }),
  );

  await listen(server, port);
  onListening(`http://${LOOPBACK}:${(server.address() as AddressInfo).port}/?token=${token}`);
  await client.call(watchForChanges, {}, { signal, emit: () => changes.emit("change") });
  server.close().closeAllConnections();
  await Promise.allSettled(underWay);
}

async function listen(server: Server, port: number | undefined): Promise<void> {
  try {
    await once(server.listen(port ?? USUAL_PORT, LOOPBACK), "listening");
  } catch (cause) {
    if (port === undefined && hasCode(cause, "EADDRINUSE")) return listen(server, 0);
    const message = `Cannot use port ${port ?? USUAL_PORT} (${messageOf(cause)}). Give another, or --port 0 for any that is free.`;
    throw new CoppiceError("unavailable", message, { cause });
  }
}
