import { createHash } from "node:crypto";
import { realpathSync } from "node:fs";
import { resolve } from "node:path";
import { CoppiceError } from "../../model/errors.ts";

const URL_VARIABLE = "COPPICE_QUEUE_URL";

/** The database's URL, as given or from the environment. No process that this one starts will inherit its password. */
export function takeDatabaseUrl(given: string | undefined): string {
  const text = (given ?? process.env[URL_VARIABLE] ?? "").trim();
  const url = URL.parse(text);
  if (!url || !/^postgres(ql)?:$/.test(url.protocol)) {
    // The text is not repeated: a URL that cannot be read has a password that cannot be found.
    throw new CoppiceError(
      "usage",
      `Give the queue as postgres://USER:PASSWORD@HOST/DATABASE, with --queue or in ${URL_VARIABLE}. Percent-encode any / ? # or % in the password.`,
    );
  }
  const password = url.password || url.searchParams.get("password");
  const marks = [text, ...(password ? [`:${password}@`, `password=${password}`] : [])];
  for (const [name, value = ""] of Object.entries(process.env)) {
    if (value === password || marks.some((mark) => value.includes(mark))) delete process.env[name];
  }
  return text;
}

/** The same for every way of writing one remote's address: by SSH or HTTPS, with or without a login or `.git`. */
export function projectOf(remoteUrl: string, checkout: string): string {
  const [, host, path = ""] =
    /^[\w+-]+:\/\/(?:[^/]*@)?(\[.*?\]|[^/:]*)(?::\d*)?(.*)$/.exec(remoteUrl) ??
    /^(?:[^/]*@)?([^/:]+):(.*)$/.exec(remoteUrl) ??
    [];
  const place = host
    ? `${host}/${path.replace(/^\/+/, "")}`.toLowerCase()
    : realPathOf(resolve(checkout, host === undefined ? remoteUrl : decodeURIComponent(path)));
  return place.replace(/\/*(\.git)?\/*$/, "");
}

/** A name that pg-boss accepts, and that no other project has. */
export function queueOf(project: string): string {
  const digest = createHash("sha256").update(project).digest("hex").slice(0, 12);
  return `${project.replace(/\W+/g, "-").slice(-40)}.${digest}`;
}

function realPathOf(path: string): string {
  try {
    return realpathSync(path);
  } catch {
    return path;
  }
}
