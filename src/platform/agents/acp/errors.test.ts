import { expect, test } from "vitest";
import { failureFrom } from "../outage.ts";
import { causeOf } from "./errors.ts";

const claude = (errorKind, words) => ({ code: -32603, data: { errorKind }, words: `Internal error: ${words}` });
const codex = (codexErrorInfo, words = "Internal error") => ({ code: -32603, data: { codexErrorInfo }, words });
const QUOTA = "You exceeded your current quota, please check your plan and billing details.";

test.each([
  [claude("server_error", "Nothing that we know"), "unreachable"],
  [claude("rate_limit", "Unauthorized"), "limited"],
  [claude("account_on_hold", "Try again"), "unusable"],
  [claude("unknown", "API Error: 400 You have reached your specified API usage limits."), "limited"],
  [claude("invalid_request", "API Error: 400 This organization has been disabled."), "unusable"],
  [claude("invalid_request", "API Error: 400 messages.429: quota.ts is empty"), undefined],
  [claude("invalid_request", "Prompt is too long"), "too_long"],
  [claude("max_output_tokens", "rate_limit_error"), "too_long"],
  [codex("usageLimitExceeded"), "limited"],
  [codex("contextWindowExceeded"), "too_long"],
  [codex({ httpConnectionFailed: { httpStatusCode: null } }), "unreachable"],
  [codex({ responseTooManyFailedAttempts: { httpStatusCode: 429 } }), "limited"],
  [{ code: -32603, data: { errorName: "ContextOverflowError" }, words: "" }, "too_long"],
  [
    { code: -32603, data: { errorName: "APIError" }, words: "Cannot connect to API: Unable to connect." },
    "unreachable",
  ],
  [{ code: 500, words: "exception TypeError: fetch failed sending request" }, "unreachable"],
  [{ code: 404, words: "models/gemini-0 is not found for API version v1beta" }, "unusable"],
  [{ code: 500, words: "Cannot read properties of undefined" }, undefined],
])("%j shows %s", (error, cause) => {
  expect(causeOf(error)).toBe(cause);
});

test("a used-up quota needs a person, unless it says when to try again", () => {
  const outage = (words) => failureFrom(causeOf({ code: 500, words }), words).outage;
  expect(outage(QUOTA)).toEqual({ kind: "unusable" });
  expect(outage(`${QUOTA} Please retry in 40s.`)).toEqual({
    kind: "limited",
    until: expect.closeTo(Date.now() + 40_000, -4),
  });
});
