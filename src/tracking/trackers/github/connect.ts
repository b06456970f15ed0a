import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { CoppiceError } from "../../../model/errors.ts";
import { checkedToken, serverAddress, type Token, tokenIn } from "../hosted/access.ts";
import { type Fault, GraphqlClient, type Patience, retryAfter, type ServiceReply } from "../hosted/client.ts";

/** GitHub's own servers, as against Enterprise Server. */
const CLOUD = /^api\.(github\.com|[\w-]+\.ghe\.com)$/;

export async function connectToGitHub(patience: Patience): Promise<GraphqlClient> {
  const { url, host, writeGapMs } = gitHubServer();
  const token = await findToken(host);
  return new GraphqlClient(
    {
      name: "GitHub",
      url,
      token: token.value,
      authorization: `Bearer ${token.value}`,
      writeGapMs,
      faultIn: (reply) => faultIn(reply, token),
      shareOf: ({ data, headers }) =>
        ((data as Costed | null)?.rateLimit?.cost ?? 1) / (Number(headers.get("x-ratelimit-limit")) || Infinity),
    },
    patience,
  );
}

interface Costed {
  rateLimit?: { cost: number } | null;
}

/** From `GITHUB_API_URL`, as Actions sets it, or `GH_HOST`, as `gh` reads it. */
export function gitHubServer(env = process.env): { url: URL; host: string; writeGapMs: number } {
  const host = env.GH_HOST?.trim().replace(/^https:\/\/|\/$/g, "") || "github.com";
  const url = env.GITHUB_API_URL
    ? serverAddress(env.GITHUB_API_URL, "GITHUB_API_URL")
    : serverAddress(CLOUD.test(`api.${host}`) ? `https://api.${host}` : `https://${host}/api`, "GH_HOST");
  const isCloud = CLOUD.test(url.host);
  url.pathname = `${url.pathname.replace(/(\/v3|\/graphql)?\/?$/, "") || (isCloud ? "" : "/api")}/graphql`;
  // Enterprise Server has secondary limits only if its owner sets them, and then says when to come back.
  return { url, host: isCloud ? url.host.replace("api.", "") : url.host, writeGapMs: isCloud ? 1000 : 0 };
}

export async function findToken(host: string): Promise<Token> {
  const enterprise = CLOUD.test(`api.${host}`) ? [] : ["GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"];
  const given = tokenIn(...enterprise, "GITHUB_TOKEN", "GH_TOKEN");
  if (given) return given;
  const asked = promisify(execFile)("gh", ["auth", "token", "--hostname", host], { timeout: 30_000 });
  const { stdout } = await asked.catch(() => ({ stdout: "" }));
  if (stdout.trim()) return checkedToken(stdout, '"gh auth token"');
  throw new CoppiceError("unauthorised", `There is no token for ${host}. Set GITHUB_TOKEN, or run "gh auth login".`);
}

function faultIn({ status, headers, errors, complaint }: ServiceReply, { origin }: Token): Fault | undefined {
  const has = (pattern: RegExp) => errors.some(({ type }) => pattern.test(type ?? ""));
  // GraphQL's limits come as HTTP 200, under two names.
  if (status === 429 || has(/^RATE_LIMIT/) || /rate limit|submitted too quickly|abuse detection/i.test(complaint)) {
    const isPrimary = headers.get("x-ratelimit-remaining") === "0" || has(/^RATE_LIMIT/);
    const reset = isPrimary ? 1000 * Number(headers.get("x-ratelimit-reset")) : 0;
    return { code: "throttled", until: retryAfter(headers) ?? (reset || undefined) };
  }
  if (status === 401) return { code: "unauthorised", advice: `The token from ${origin} is wrong or has expired.` };
  if (status === 403 || has(/^(FORBIDDEN|INSUFFICIENT_SCOPES)$/)) {
    const needs = "read and write access to issues, and for --pr to pull requests";
    return { code: "unauthorised", advice: `The token from ${origin} lacks a permission. It needs ${needs}.` };
  }
  if (has(/^NOT_FOUND$/)) return { code: "not_found" };
  if (/Field '(subIssues|blockedBy|parent)' doesn't exist/.test(complaint)) {
    return { code: "refused", advice: "This release of Enterprise Server lacks issue dependencies. Upgrade it." };
  }
  if (has(/^(SERVICE_UNAVAILABLE|INTERNAL)$/) || /something went wrong|timeout/i.test(complaint)) {
    return { code: "unavailable", advice: "Try again later." };
  }
  return undefined;
}
