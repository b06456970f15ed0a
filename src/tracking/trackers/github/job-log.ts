import { CoppiceError, messageOf } from "../../../model/errors.ts";
import { fetchThroughProxy } from "../hosted/proxy.ts";
import { findToken, gitHubServer } from "./connect.ts";

/** In characters. A failure is told of at the end. */
const MOST = { kept: 200_000, read: 200_000_000 };
const TIMEOUT_MS = 60_000;
const TIME_STAMP = /^\uFEFF?\d{4}-\d\d-\d\dT[\d:.]+Z /gm;

/** The end of an Actions job's log, up to its last error. Undefined if it has expired, or this token may not read it. */
export async function readJobLog(repository: string, job: number): Promise<string | undefined> {
  const { url: api, host } = gitHubServer();
  const path = api.pathname.replace(/\/graphql$/, "").replace(/\/api$/, "/api/v3");
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  const headers = { authorization: `Bearer ${(await findToken(host)).value}` };
  try {
    const answer = await fetchThroughProxy(new URL(`${path}/repos/${repository}/actions/jobs/${job}/logs`, api), {
      signal,
      headers,
    });
    await answer.body?.cancel();
    const location = URL.parse(answer.headers.get("location") ?? "");
    const isThrottled =
      answer.status === 429 || answer.headers.has("retry-after") || answer.headers.get("x-ratelimit-remaining") === "0";
    if (!location && (answer.status >= 500 || isThrottled)) throw new Error(`HTTP ${answer.status}`);
    if (!location || (location.protocol !== "https:" && location.hostname !== api.hostname)) return undefined;

    // The log is on another host, which is not to have the token.
    const { ok, status, body } = await fetchThroughProxy(location, { signal });
    if (!ok) await body?.cancel();
    if (status >= 500) throw new Error(`HTTP ${status}`);
    return ok && body ? upToLastError((await tailOf(body)).replace(TIME_STAMP, "")) : undefined;
  } catch (error) {
    throw new CoppiceError(
      "unavailable",
      `The log of a failed job cannot be read from GitHub (${messageOf(error)}). Try again later.`,
    );
  }
}

async function tailOf(body: ReadableStream<Uint8Array>): Promise<string> {
  const decoder = new TextDecoder();
  let [text, read] = ["", 0];
  for await (const chunk of body) {
    text = (text + decoder.decode(chunk, { stream: true })).slice(-MOST.kept);
    read += chunk.length;
    if (read > MOST.read) break;
  }
  return text;
}

/** What follows is the runner clearing up. */
function upToLastError(log: string): string {
  const end = log.indexOf("\n", log.lastIndexOf("##[error]"));
  return log.includes("##[error]") && end > 0 ? log.slice(0, end) : log;
}
