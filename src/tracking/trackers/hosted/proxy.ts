import type { Dispatcher } from "undici";

const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;

let proxying: { settings: string; dispatcher: Dispatcher } | undefined;

/**
 * `fetch`, through the proxy that `HTTPS_PROXY` or `HTTP_PROXY` names, unless `NO_PROXY` or loopback exempts the host. It
 * follows no redirect.
 */
export async function fetchThroughProxy(
  url: URL,
  given: RequestInit & { headers?: Record<string, string> },
): Promise<Response> {
  const request: RequestInit = { ...given, headers: { "user-agent": "coppice", ...given.headers }, redirect: "manual" };
  const proxies = { httpProxy: proxyIn("http_proxy"), httpsProxy: proxyIn("https_proxy") };
  if (!(proxies.httpProxy || proxies.httpsProxy) || LOOPBACK.test(url.hostname)) return fetch(url, request);
  // Node's own `fetch` ignores those variables. This is CommonJS, so in the bundle it has only a default export.
  const undici = (await import("undici")).default as unknown as typeof import("undici");
  const settings = JSON.stringify(proxies);
  if (proxying?.settings !== settings) proxying = { settings, dispatcher: new undici.EnvHttpProxyAgent(proxies) };
  return (undici.fetch as typeof fetch)(url, Object.assign({}, request, { dispatcher: proxying.dispatcher as never }));
}

/** As curl reads it: in either case, and with or without `http://`. */
function proxyIn(variable: string): string {
  const address = (process.env[variable] || process.env[variable.toUpperCase()] || "").trim();
  return address === "" || address.includes("://") ? address : `http://${address}`;
}
