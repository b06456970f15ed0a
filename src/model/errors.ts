/** Scripts match on these, so a code is never renamed or reused. */
export type ErrorCode =
  | "usage"
  | "not_a_repository"
  | "not_initialised"
  | "not_found"
  | "ambiguous"
  | "invalid_input"
  | "limit_exceeded"
  | "cycle"
  | "invalid_transition"
  | "not_ready"
  | "held"
  | "unfinished_children"
  | "nothing_ready"
  | "refused"
  | "stale"
  | "busy"
  | "newer_version"
  | "storage"
  | "git"
  | "agent_missing"
  | "unauthorised"
  | "unavailable";

/** A failure that the user can act on. The message says what happened and what to do next. */
export class CoppiceError extends Error {
  override readonly name = "CoppiceError";
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

/** Whether this is a Coppice, system or library error with one of these codes. */
export function hasCode(error: unknown, ...codes: (ErrorCode | Uppercase<string>)[]): boolean {
  return error instanceof Error && "code" in error && codes.some((code) => code === error.code);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
