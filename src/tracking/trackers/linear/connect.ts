import { CoppiceError } from "../../../model/errors.ts";
import { serverAddress, type Token, tokenIn } from "../hosted/access.ts";
import { type Fault, GraphqlClient, type Patience, retryAfter, type ServiceReply } from "../hosted/client.ts";

const LIMITS = ["requests", "complexity", "endpoint-requests"];

export function connectToLinear(patience: Patience): GraphqlClient {
  const url = serverAddress(process.env.LINEAR_API_URL || "https://api.linear.app", "LINEAR_API_URL");
  url.pathname = url.pathname.replace(/(\/graphql)?\/?$/, "/graphql");
  const token = tokenIn("LINEAR_API_KEY", "LINEAR_ACCESS_TOKEN");
  if (!token) {
    throw new CoppiceError(
      "unauthorised",
      "Set LINEAR_API_KEY to an API key, or LINEAR_ACCESS_TOKEN to an OAuth token.",
    );
  }
  return new GraphqlClient(
    {
      name: "Linear",
      url,
      token: token.value,
      authorization: isOAuth(token) ? `Bearer ${token.value}` : token.value,
      writeGapMs: 0,
      faultIn: (reply) => faultIn(reply, token),
      shareOf,
    },
    patience,
  );
}

/** Linear refuses an API key that is sent as a bearer token. A prefix says which it is, whatever the variable. */
function isOAuth({ value, origin, isBearer }: Token): boolean {
  return (
    !value.startsWith("lin_api_") && (value.startsWith("lin_oauth_") || isBearer || origin === "LINEAR_ACCESS_TOKEN")
  );
}

function shareOf({ headers }: ServiceReply): number {
  const limit = (name: string) => Number(headers.get(`x-ratelimit-${name}-limit`)) || Infinity;
  return Math.max(1 / limit("requests"), Number(headers.get("x-complexity")) / limit("complexity"));
}

function faultIn({ status, headers, errors }: ServiceReply, { origin }: Token): Fault | undefined {
  const said = errors.map(({ message, extensions }) => `${extensions?.code} ${extensions?.type} ${message}`).join();
  if (status === 429 || /ratelimited/i.test(said))
    return { code: "throttled", until: retryAfter(headers) ?? resetOf(headers) };
  if (status === 401 || /authentication.error/i.test(said)) {
    return { code: "unauthorised", advice: `The token from ${origin} is wrong or has expired.` };
  }
  if (status === 403 || /forbidden/i.test(said)) {
    return {
      code: "unauthorised",
      advice: `The token from ${origin} needs read and write access to the issue's team.`,
    };
  }
  if (/entity not found/i.test(said)) return { code: "not_found" };
  if (/internal.(server.)?error|lock timeout|network error/i.test(said)) {
    return { code: "unavailable", advice: "Try again later." };
  }
  return undefined;
}

/** When the limits that have run out are restored, in milliseconds. Without one, a query was dearer than what is left. */
function resetOf(headers: Headers): number | undefined {
  const spent = LIMITS.filter((name) => headers.get(`x-ratelimit-${name}-remaining`) === "0");
  return Math.max(0, ...spent.map((name) => Number(headers.get(`x-ratelimit-${name}-reset`)))) || undefined;
}
