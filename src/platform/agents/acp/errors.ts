import { RequestError } from "@agentclientprotocol/sdk";
import { type Cause, causeInError, plainCauseIn } from "../outage.ts";
import { dig } from "./calls.ts";

/** Claude Code's `errorKind`, Codex's `codexErrorInfo` and OpenCode's `errorName`. */
const TYPES: Record<Cause, string[]> = {
  limited: [
    ...["rate_limit", "overloaded"],
    ...["usageLimitExceeded", "rateLimitExceeded", "serverOverloaded", "flexUnavailable"],
  ],
  unreachable: [
    ...["server_error", "internalServerError", "httpConnectionFailed", "responseStreamConnectionFailed"],
    ...["responseStreamDisconnected", "responseTooManyFailedAttempts"],
  ],
  unusable: [
    ...["authentication_failed", "oauth_org_not_allowed", "account_on_hold", "verification_required"],
    ...["billing_error", "cloud_credential_error", "model_not_found"],
    ...["unauthorized", "ProviderAuthError", "ProviderModelNotFoundError"],
  ],
  too_long: ["max_output_tokens", "contextWindowExceeded", "sessionBudgetExceeded", "ContextOverflowError"],
};

/** The provider turned down this very request, so a chance word or number in its reason shows no outage. */
const BAD_REQUESTS = ["invalid_request", "badRequest", "cyberPolicy", "misalignmentPolicyViolation"];

/** Gemini CLI passes on the provider's HTTP status, but gives 500 for any error of its own. */
const CODES: Record<Cause, number[]> = {
  limited: [429, 529],
  unreachable: [502, 503, 504],
  unusable: [RequestError.authRequired().code, 401, 402],
  too_long: [413],
};

export interface AgentError {
  code?: number;
  data?: unknown;
  /** All that it says, as text. */
  words: string;
}

/** An adapter's typed fields count before its words. */
export function causeOf({ code, data, words }: AgentError): Cause | undefined {
  const codex = dig(data, "codexErrorInfo");
  // Where Codex has more to say, the type is the only key of an object.
  const [codexType, more] = codex instanceof Object ? (Object.entries(codex)[0] ?? []) : [codex];
  const type = dig(data, "errorKind") ?? dig(data, "errorName") ?? codexType;
  const typed = among(CODES, dig(more, "httpStatusCode")) ?? among(TYPES, type) ?? among(CODES, code);
  return typed ?? (BAD_REQUESTS.includes(`${type}`) ? plainCauseIn(words) : causeInError(words));
}

function among(table: Record<Cause, unknown[]>, value: unknown): Cause | undefined {
  return (Object.keys(table) as Cause[]).find((cause) => table[cause].includes(value));
}
