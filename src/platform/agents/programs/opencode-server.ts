import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { type IncomingMessage, request } from "node:http";
import { type AddressInfo, createServer } from "node:net";
import { createInterface } from "node:readline";
import { json } from "node:stream/consumers";

const HOST = "127.0.0.1";
const USER = "coppice";

/** The HTTP server that `opencode acp` runs for its own use, on a port and with a password of our choosing. */
export class OpenCodeServer {
  readonly #port: number;
  readonly #folder: string;
  readonly #password = randomUUID();
  readonly #closing = new AbortController();

  constructor(port: number, folder: string) {
    this.#port = port;
    this.#folder = folder;
  }

  static async onFreePort(folder: string): Promise<OpenCodeServer> {
    const probe = createServer().listen(0, HOST);
    await once(probe, "listening");
    const { port } = probe.address() as AddressInfo;
    await once(probe.close(), "close");
    return new OpenCodeServer(port, folder);
  }

  get args(): string[] {
    return ["--hostname", HOST, "--port", `${this.#port}`];
  }

  get env(): Record<string, string> {
    return { OPENCODE_SERVER_USERNAME: USER, OPENCODE_SERVER_PASSWORD: this.#password };
  }

  async call<T>(method: string, path: string, body?: object): Promise<T> {
    return (await json(await this.#send(method, path, body))) as T;
  }

  /** Resolves once it is listening. */
  async listen<T>(onEvent: (event: T) => void): Promise<void> {
    const lines = createInterface({ input: await this.#send("GET", "/event") });
    // The stream breaks when the program ends, which the turn notices by itself.
    lines.on("error", () => {});
    lines.on("line", (line) => {
      try {
        if (line.startsWith("data:")) onEvent(JSON.parse(line.slice("data:".length)));
      } catch {
        // An event in a form that this does not know.
      }
    });
  }

  close(): void {
    this.#closing.abort();
  }

  #send(method: string, path: string, body?: object): Promise<IncomingMessage> {
    const target = { host: HOST, port: this.#port, path: `${path}?directory=${encodeURIComponent(this.#folder)}` };
    const options = { method, auth: `${USER}:${this.#password}`, headers: { "content-type": "application/json" } };
    return new Promise((resolve, reject) => {
      request({ ...target, ...options, agent: false, signal: this.#closing.signal }, (response) =>
        response.statusCode === 200
          ? resolve(response)
          : reject(new Error(`OpenCode's server answered ${path} with HTTP ${response.statusCode}.`)),
      )
        .on("error", reject)
        .end(body && JSON.stringify(body));
    });
  }
}
