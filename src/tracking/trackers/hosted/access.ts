import { CoppiceError } from "../../../model/errors.ts";
import { remembered } from "../../../platform/secrets/remembered.ts";

export interface Token {
  value: string;
  /** Where it came from, for messages. */
  origin: string;
  /** It was given as a whole header, with `Bearer` in front. */
  isBearer: boolean;
}

/** From the first of these variables that is set. */
export function tokenIn(...variables: string[]): Token | undefined {
  const origin = variables.find((name) => process.env[name]?.trim());
  return origin === undefined ? undefined : checkedToken(process.env[origin] ?? "", origin);
}

/** `fetch` would refuse a header with other characters, in an error that quotes it. */
export function checkedToken(text: string, origin: string): Token {
  const value = text.trim().replace(/^Bearer /i, "");
  remembered.add(value);
  if (/^[!-~]+$/.test(value)) return { value, origin, isBearer: value !== text.trim() };
  throw new CoppiceError("unauthorised", `The token from ${origin} has spaces or other characters that no token has.`);
}

/** Addresses come only from the environment: a repository's settings must not choose who is sent the token. */
export function serverAddress(text: string, variable: string): URL {
  const url = URL.canParse(text.trim()) ? new URL(text.trim()) : undefined;
  const isLoopback = ["localhost", "127.0.0.1", "[::1]"].includes(url?.hostname ?? "");
  const isPrivate = url?.protocol === "https:" || (url?.protocol === "http:" && isLoopback);
  if (url && isPrivate && !url.username && !url.password) return url;
  throw new CoppiceError("invalid_input", `${variable} must give an https:// address, with no user name or password.`);
}
