import { printable } from "../../model/text.ts";
import { resetTimeIn } from "./reset-time.ts";

/** A failure of the agent's program, login or provider, which says nothing about the task. */
export interface Outage {
  /** `limited` and `unreachable` pass with time. `unusable` needs a person. */
  kind: "limited" | "unreachable" | "unusable";
  /** When the provider said that it ends, in milliseconds since 1970. */
  until?: number | undefined;
}

/** What an error shows. `too_long` is a conversation that has run out of tokens, which is the task's doing. */
export type Cause = Outage["kind"] | "too_long";

const anyOf = (...patterns: RegExp[]): RegExp => new RegExp(patterns.map(({ source }) => source).join("|"), "i");

/** Wording that providers and agent programs use, and that little else does. The first that matches counts. */
const PLAIN: Record<Cause, RegExp> = {
  too_long: anyOf(
    /prompt is too long|context_length_exceeded|maximum context length|(exceeds|ran out of room in) the .{0,12}context window/,
    /input token count.{0,20} exceeds|request too large for|output token maximum/,
  ),
  // Ahead of limits, since an empty account is reported with the status of one but does not pass with time.
  unusable: anyOf(
    /\b(authentication_error|invalid_api_key|insufficient_quota|model_not_found)\b/,
    /invalid x-api-key|incorrect api key provided|api key not valid|oauth token (has )?(expired|been revoked)/,
    /please run \/login|credit balance is too low|(exceeded your current quota, please|quota exceeded\.) check your plan/,
    /organi[sz]ation has been disabled|models\/\S+ is not found|issue with the selected model/,
    /\b(api error|unexpected status|last status):? 40[12]\b/,
  ),
  limited: anyOf(
    /\b(rate_limit_error|rate_limit_exceeded|overloaded_error|resource_exhausted)\b/,
    /(usage|hour|session|weekly) limit reached|you(['’]ve| have)? (hit|reached) your [\w -]{0,30}(limit|cap)|rate limit reached for/,
    /monthly spend limit|out of (extra usage|usage|credits)|exhausted your (daily quota|capacity)/,
    /\b(api error|unexpected status|last status):? (429|529)\b/,
  ),
  unreachable: anyOf(
    /api error:? \(?(connection (error|refused)|unable to connect|request timed out)|(unable to|cannot) connect to api/,
    /fetch failed sending request|stream disconnected before completion/,
    /\b(api error|unexpected status|last status):? 50[0234]\b/,
  ),
};

/** Enough in text that is known to be an agent program's own error. */
const LIKELY: Partial<Record<Cause, RegExp>> = {
  unusable: anyOf(
    /\b401\b|unauthori[sz]ed|authentication (is )?(required|failed)|failed to authenticate|not (logged|signed) in/,
    /(invalid|missing|no) api.?key|api.?key is (missing|invalid)|(log|sign) in again|missing environment variable/,
  ),
  limited: /\b(429|529)\b|(rate|usage|spend(ing)?).?limit|too many requests|overloaded|quota|high demand|at capacity/i,
  unreachable: anyOf(
    /\b(E(CONNREFUSED|CONNRESET|NOTFOUND|AI_AGAIN|TIMEDOUT|NETUNREACH|HOSTUNREACH))\b/,
    /fetch failed|socket hang up|network (error|is unreachable)|connection (error|failed|refused|reset)|error sending request/,
    /(status|error):? 50[0234]\b|service unavailable|bad gateway|gateway time-?out|internal server error/,
  ),
};

const TEST_REPORT =
  /assert|\b(expect(ed)?|received|should|tests?|spec)\b|^\W*(not ok|ok|FAIL|FAILED|PASS)\b|[✓✔✗✘✕×●]|^[+>-]|^\d+ *\|/i;

/** Judges words that may be anyone's. */
export function plainCauseIn(text: string): Cause | undefined {
  return match(PLAIN, text);
}

/** Judges an error that an agent program gave as the reason for failing. */
export function causeInError(message: string): Cause | undefined {
  return match(PLAIN, message) ?? match(LIKELY, message);
}

/** The last words that a failed program printed, unless they are a test's report, and so about the work. */
export function errorInOutput(output: string): string {
  const lines = lastLines(output);
  return lines.some((line) => TEST_REPORT.test(line)) ? "" : lines.join("\n");
}

export function lastLines(output: string): string[] {
  const lines = printable(output).split("\n");
  return lines
    .map((line) => line.trim())
    .filter(Boolean)
    .slice(-3);
}

/** How a turn that failed has ended. */
export interface Failure {
  outcome: "failed" | "rate_limited" | "unavailable";
  outage?: Outage;
  /** The program's error, if nothing in it says whose fault it is. */
  unexplained?: string;
  /** The conversation has no room to go on. */
  isTooLong?: boolean;
}

/** `words` are the program's error, and `until` is a reset time that it gave apart from them. */
export function failureFrom(cause: Cause | undefined, words: string, until?: number): Failure {
  if (cause === undefined) return words ? { outcome: "failed", unexplained: words } : { outcome: "failed" };
  if (cause === "too_long") return { outcome: "failed", isTooLong: true };
  const reset = until ?? resetTimeIn(words);
  // Only the time tells Google's limit for the minute from its empty account.
  return failureIn({ kind: cause === "unusable" && reset !== undefined ? "limited" : cause, until: reset });
}

export function failureIn(outage: Outage): Failure {
  return { outcome: outage.kind === "limited" ? "rate_limited" : "unavailable", outage };
}

function match(patterns: Partial<Record<Cause, RegExp>>, text: string): Cause | undefined {
  return (Object.keys(patterns) as Cause[]).find((cause) => patterns[cause]?.test(text));
}
