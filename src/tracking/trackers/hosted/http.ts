import type { IncomingHttpHeaders } from "node:http";
import { pipeline, type Readable } from "node:stream";
import { createGunzip } from "node:zlib";
import type { Dispatcher } from "undici";

export interface HttpRequest {
  method: "GET" | "POST";
  headers?: Record<string, string>;
  body?: string;
  /** It also ends the reading of the answer. */
  signal: AbortSignal;
}

/** By their names in lower case. */
export type HttpHeaders = ReadonlyMap<string, string>;

export interface HttpAnswer {
  status: number;
  headers: HttpHeaders;
  body: Readable;
}

interface Received {
  statusCode: number;
  headers: IncomingHttpHeaders;
  body: Readable;
}

const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;

let proxying: { settings: string; dispatcher: Dispatcher } | undefined;

/**
 * Goes through the proxy that `HTTPS_PROXY` or `HTTP_PROXY` names, unless `NO_PROXY` or loopback exempts the host. It follows
 * no redirect. `fetch` ignores those variables, and takes as long to load as all the rest of a short command.
 */
export async function send(url: URL, given: HttpRequest): Promise<HttpAnswer> {
  const request = { ...given, headers: { "user-agent": "coppice", "accept-encoding": "gzip", ...given.headers } };
  const proxies = { httpProxy: proxyIn("http_proxy"), httpsProxy: proxyIn("https_proxy") };
  const isDirect = !(proxies.httpProxy || proxies.httpsProxy) || LOOPBACK.test(url.hostname);
  const { statusCode, headers, body } = await (isDirect
    ? sendDirectly(url, request)
    : sendThrough(proxies, url, request));
  const plain = headers["content-encoding"] === "gzip" ? pipeline(body, createGunzip(), () => {}) : body;
  return {
    status: statusCode,
    headers: new Map(Object.entries(headers).map(([name, value]) => [name, `${value}`])),
    // Whoever reads it hears of an error. One that is left unread must not end the process.
    body: plain.on("error", () => {}),
  };
}

async function sendDirectly(url: URL, { body, ...options }: HttpRequest): Promise<Received> {
  const { request } = await (url.protocol === "https:" ? import("node:https") : import("node:http"));
  return new Promise((resolve, reject) => {
    request(url, options, (answer) =>
      resolve({ statusCode: answer.statusCode ?? 0, headers: answer.headers, body: answer }),
    )
      .on("error", reject)
      .end(body);
  });
}

async function sendThrough(
  proxies: Record<"httpProxy" | "httpsProxy", string>,
  url: URL,
  request: HttpRequest,
): Promise<Received> {
  // This is CommonJS, so in the bundle it has only a default export.
  const undici = (await import("undici")).default as unknown as typeof import("undici");
  const settings = JSON.stringify(proxies);
  if (proxying?.settings !== settings) proxying = { settings, dispatcher: new undici.EnvHttpProxyAgent(proxies) };
  return undici.request(url, { ...request, dispatcher: proxying.dispatcher });
}

/** As curl reads it: in either case, and with or without `http://`. */
function proxyIn(variable: string): string {
  const address = (process.env[variable] || process.env[variable.toUpperCase()] || "").trim();
  return address === "" || address.includes("://") ? address : `http://${address}`;
}
