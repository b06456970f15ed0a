import { setTimeout as sleep } from "node:timers/promises";
import { formatDuration } from "../../../model/duration.ts";
import { CoppiceError, type ErrorCode, hasCode, messageOf } from "../../../model/errors.ts";
import { oneLine } from "../../../model/text.ts";
import { retry } from "../../../platform/process/retry.ts";
import { fetchThroughProxy } from "./proxy.ts";

interface GraphqlError {
  message?: string;
  type?: string;
  extensions?: { code?: string; type?: string; userPresentableMessage?: string };
}

export interface ServiceReply {
  status: number;
  headers: Headers;
  data?: unknown;
  errors: GraphqlError[];
  /** All that the server said was wrong. */
  complaint: string;
}

/** A throttled request was not carried out. `until` is in milliseconds since the epoch, if the service said. */
export type Fault = { code: "throttled"; until: number | undefined } | { code: ErrorCode; advice?: string };

/** How one service is reached, and how it says no. */
interface Dialect {
  name: string;
  url: URL;
  token: string;
  authorization: string;
  /** The least time between two writes. */
  writeGapMs: number;
  /** For a reply that is not wholly a success. */
  faultIn(reply: ServiceReply): Fault | undefined;
  /** The part of the hourly allowance that a request took. */
  shareOf(reply: ServiceReply): number;
}

export interface Patience {
  backoffMs: number;
  /** With it, a rate limit is waited out. Without, only a wait of a few seconds is. */
  signal?: AbortSignal | undefined;
  warn(message: string): void;
}

const TRIES = { throttled: 6, outage: 3 };
/** Polling may use a quarter of the hourly allowance, so a reading that takes all of it lasts four hours. */
const WHOLE_ALLOWANCE_LASTS_MS = 4 * 60 * 60_000;
const TIMEOUT_MS = 60_000;
const SHORT_WAIT_MS = 5000;
const LONGEST_WAIT_MS = 61 * 60_000;

/** The service turned a request away, as against a wait for its limit that was too long to make. */
class Throttled extends CoppiceError {}

/** Gives whole answers or `CoppiceError`s, which never hold the token. */
export class GraphqlClient {
  /** How many hours' allowance its requests have taken. */
  spent = 0;
  readonly #dialect: Dialect;
  readonly #patience: Patience;
  #throttledUntil = 0;
  #lastWriteAt = 0;

  constructor(dialect: Dialect, patience: Patience) {
    this.#dialect = dialect;
    this.#patience = patience;
  }

  /** How long to wait before polling again, given what `spent` was when the last poll began. */
  restAfter(spentBefore: number): number {
    return (this.spent - spentBefore) * WHOLE_ALLOWANCE_LASTS_MS;
  }

  read<T>(query: string, variables: object): Promise<T> {
    const { backoffMs, signal } = this.#patience;
    return retry(() => this.#send<T>(query, variables), {
      tries: TRIES.outage,
      firstWaitMs: backoffMs / 60,
      signal,
      shouldRetry: (error) => hasCode(error, "unavailable") && Date.now() >= this.#throttledUntil,
    });
  }

  /** A write that meets an outage may have been carried out, so it is not sent again: the caller must look first. */
  async write<T>(query: string, variables: object): Promise<T> {
    const readyAt = this.#lastWriteAt + this.#dialect.writeGapMs;
    if (readyAt > Date.now()) await sleep(readyAt - Date.now());
    return this.#send<T>(query, variables).finally(() => {
      this.#lastWriteAt = Date.now();
    });
  }

  /** Each try waits for the limit itself, since other requests share it. */
  #send<T>(query: string, variables: object): Promise<T> {
    return retry((failures) => this.#sendOnce<T>(query, variables, failures), {
      tries: TRIES.throttled,
      shouldRetry: (error) => error instanceof Throttled,
    });
  }

  async #sendOnce<T>(query: string, variables: object, timesThrottled: number): Promise<T> {
    const { name, faultIn, shareOf } = this.#dialect;
    const { backoffMs } = this.#patience;
    await this.#waitOutLimit();
    const reply = await this.#post(query, variables);
    this.spent += shareOf(reply) || 0;
    if (reply.status === 200 && reply.data && reply.errors.length === 0) return reply.data as T;

    const fault = faultIn(reply) ?? usualFaultIn(reply);
    if (fault.code !== "throttled") {
      const said = reply.complaint ? `: ${reply.complaint.replace(/\.$/, "")}` : "";
      // GraphQL refuses with the status of a success, which would only puzzle the reader.
      const status = reply.status === 200 && said ? "" : ` HTTP ${reply.status}`;
      throw this.#error(fault.code, `${name} answered${status}${said}. ${fault.advice ?? ""}`);
    }
    // A reset that has passed, by our clock, must not make a tight loop.
    const leastMs = (fault.until === undefined ? 2 * backoffMs : backoffMs / 30) * 2 ** timesThrottled;
    const waitMs = Math.max(leastMs, (fault.until ?? 0) - Date.now());
    this.#throttledUntil = Date.now() + Math.min(waitMs, LONGEST_WAIT_MS);
    throw new Throttled("unavailable", this.#limitReached().message);
  }

  async #waitOutLimit(): Promise<void> {
    const { signal, warn } = this.#patience;
    const waitMs = this.#throttledUntil - Date.now();
    if (waitMs <= 0) return;
    if (waitMs > SHORT_WAIT_MS) {
      if (!signal || signal.aborted) throw this.#limitReached();
      warn(`${this.#dialect.name}'s rate limit is reached, so the run waits ${formatDuration(waitMs)} for it.`);
    }
    await sleep(waitMs, undefined, { signal }).catch(() => {});
    if (signal?.aborted) throw this.#limitReached();
  }

  async #post(query: string, variables: object): Promise<ServiceReply> {
    const { name, url, authorization } = this.#dialect;
    try {
      const response = await fetchThroughProxy(url, {
        method: "POST",
        headers: { authorization, "content-type": "application/json" },
        body: JSON.stringify({ query, variables }),
        signal: AbortSignal.timeout(TIMEOUT_MS),
      });
      return { status: response.status, headers: response.headers, ...readBody(await response.text()) };
    } catch (error) {
      const cause = messageOf(firstCauseOf(error)) || "no connection";
      throw this.#error("unavailable", `Cannot reach ${name} at ${url.host} (${cause}). Try again later.`);
    }
  }

  #limitReached(): CoppiceError {
    const left = formatDuration(Math.max(0, this.#throttledUntil - Date.now()));
    return this.#error("unavailable", `${this.#dialect.name}'s rate limit is reached. Try again in ${left}.`);
  }

  #error(code: ErrorCode, message: string): CoppiceError {
    return new CoppiceError(code, oneLine(message).replaceAll(this.#dialect.token, "[token]").trim().slice(0, 1000));
  }
}

/** `fetch` wraps what went wrong, and a proxy's refusal twice over. A name with several addresses fails at each. */
function firstCauseOf(error: unknown): unknown {
  const cause = error instanceof AggregateError ? error.errors[0] : error instanceof Error && error.cause;
  return cause ? firstCauseOf(cause) : error;
}

/** A proxy's error page is not JSON, and says nothing that its status does not. */
function readBody(text: string): Pick<ServiceReply, "data" | "errors" | "complaint"> {
  try {
    const { data, errors = [], message } = JSON.parse(text);
    const said = errors.map((error: GraphqlError) => error.extensions?.userPresentableMessage ?? error.message);
    return { data, errors, complaint: [...new Set([message, ...said])].filter(Boolean).slice(0, 3).join("; ") };
  } catch {
    return { errors: [], complaint: "" };
  }
}

function usualFaultIn({ status, errors }: ServiceReply): Fault {
  if (status === 429) return { code: "throttled", until: undefined };
  if (status >= 500 || status === 408 || (status === 200 && errors.length === 0)) {
    return { code: "unavailable", advice: "It seems to be down. Try again later." };
  }
  return { code: "refused", advice: errors.length === 0 ? "Check the address of its API." : "" };
}

/** When `Retry-After` allows another request. */
export function retryAfter(headers: Headers): number | undefined {
  const seconds = Number.parseFloat(headers.get("retry-after") ?? "");
  return Number.isNaN(seconds) ? undefined : Date.now() + 1000 * seconds;
}
