import { printable } from "../../model/text.ts";

/** A failure of the model's provider or of the login, which says nothing about the task. */
export type Outage = "rate_limited" | "unavailable";

const anyOf = (...patterns: RegExp[]): RegExp => new RegExp(patterns.map(({ source }) => source).join("|"), "i");

/** Wording that providers and agent programs use, and that little else does. */
const PLAIN = {
  // First, since an empty account is reported with the status of a rate limit but does not pass with time.
  unavailable: anyOf(
    /\b(authentication_error|invalid_api_key|insufficient_quota)\b/,
    /invalid x-api-key|incorrect api key provided|api key not valid|oauth token (has )?(expired|been revoked)/,
    /please run \/login|credit balance is too low|exceeded your current quota, please check your plan/,
    /\b(api error|unexpected status|last status):? 401\b/,
  ),
  rate_limited: anyOf(
    /\b(rate_limit_error|rate_limit_exceeded|overloaded_error|resource_exhausted)\b/,
    /usage limit reached|you['’]ve (hit|reached) your (\w+ )?limit|rate limit reached for/,
    /\b(api error|unexpected status|last status):? (429|529)\b/,
  ),
};

/** Enough in text that is known to be an agent program's own error. */
const LIKELY = {
  unavailable: anyOf(
    /\b401\b|unauthori[sz]ed|authentication (is )?(required|failed)|failed to authenticate|not (logged|signed) in/,
    /(invalid|missing|no) api.?key|api.?key is (missing|invalid)|(log|sign) in again|missing environment variable/,
  ),
  rate_limited: anyOf(
    /\b(429|529)\b|rate.?limit|too many requests|overloaded|quota|high demand|at capacity/,
    /(status|error):? 50[0234]\b|service unavailable|bad gateway/,
  ),
};

const TEST_REPORT =
  /assert|\b(expect(ed)?|received|should|tests?|spec)\b|^\W*(not ok|ok|FAIL|FAILED|PASS)\b|[✓✔✗✘✕×●]|^[+>-]|^\d+ *\|/i;

/** Judges an error that an agent program gave as the reason for failing. */
export function outageInError(message: string): Outage | undefined {
  return match(PLAIN, message) ?? match(LIKELY, message);
}

/** Judges what a failed command printed. That may be a test's report, so only its plain last words count. */
export function outageInOutput(output: string): Outage | undefined {
  const lines = lastLines(output);
  return lines.some((line) => TEST_REPORT.test(line)) ? undefined : match(PLAIN, lines.join("\n"));
}

export function lastLines(output: string): string[] {
  const lines = printable(output).split("\n");
  return lines
    .map((line) => line.trim())
    .filter(Boolean)
    .slice(-3);
}

function match(patterns: Record<Outage, RegExp>, text: string): Outage | undefined {
  return (["unavailable", "rate_limited"] as const).find((outage) => patterns[outage].test(text));
}
