import { randomUUID } from "node:crypto";
import type { EventEmitter } from "node:events";
import { type Context, Hono } from "hono";
import { streamSSE } from "hono/streaming";
import type { ClientErrorStatusCode } from "hono/utils/http-status";
import { readMatches } from "../../app/operations/board.ts";
import { CoppiceError, type ErrorCode, messageOf } from "../../model/errors.ts";
import { READS, type Route, type Services, WRITES } from "./api.ts";
import { assetsFor } from "./assets.ts";
import { guard } from "./guard.ts";
import { Requests } from "./requests.ts";
import { STRAY_PAGE } from "./stray-page.ts";
import { forTheBoard, MADE_UP_ID } from "./wording.ts";

/** Any other refusal is a conflict with the state that things are in. */
const STATUS: Partial<Record<ErrorCode, ClientErrorStatusCode>> = {
  invalid_input: 400,
  unauthorised: 403,
  not_found: 404,
  limit_exceeded: 413,
};

const MOST_NAMED = 50;

/** `changes` emits `change` whenever the page should ask again for what it shows. */
export function boardApp(given: Omit<Services, "requests">, token: string, changes: EventEmitter): Hono {
  const services = { ...given, requests: new Requests(() => changes.emit("change")) };
  const app = new Hono().use(guard(token));
  for (const [path, { type, text }] of Object.entries(assetsFor(token))) {
    app.get(path, (c) => c.body(text, 200, { "Content-Type": `${type}; charset=utf-8` }));
  }
  const refuse = async (error: unknown): Promise<never> => {
    if (!(error instanceof CoppiceError)) throw error;
    throw new CoppiceError(error.code, await withTitles(services, forTheBoard(error.message)), { cause: error });
  };
  for (const [name, read] of Object.entries(READS) as [string, Route][]) {
    app.get(`/api/${name}`, async (c) =>
      c.json(await read(services, parse(c.req.query("input") ?? "{}")).catch(refuse)),
    );
  }
  for (const [name, write] of Object.entries(WRITES) as [string, Route][]) {
    app.post(`/api/${name}`, async (c) => {
      const [gone, key = randomUUID()] = [c.req.raw.signal, c.req.header("Idempotency-Key")];
      const input = parse(await c.req.text());
      const work = (stop: AbortSignal) =>
        write({ ...services, signal: AbortSignal.any([services.signal, stop]) }, input).catch(refuse);
      return c.json((await services.requests.once({ key, route: name }, gone, work)) ?? null);
    });
  }

  app.get("/api/changes", (c) =>
    streamSSE(c, async (stream) => {
      const tell = () => void stream.writeSSE({ data: "change", retry: 500 });
      changes.on("change", tell);
      tell();
      await new Promise<void>((closed) => stream.onAbort(closed));
      changes.off("change", tell);
    }),
  );

  app.notFound((c) => refusal(c, "not_found", "The board has no such page."));
  return app.onError((error, c) => {
    const code = error instanceof CoppiceError ? error.code : "internal";
    if (code === "internal") services.warn(error.stack ?? error.message);
    return refusal(c, code, error.message);
  });
}

/** As a page, if it is a person who has opened the address. */
function refusal(c: Context, code: ErrorCode | "internal", message: string): Response {
  const status = code === "internal" ? 500 : (STATUS[code] ?? 409);
  const wantsPage = c.req.header("Accept")?.includes("text/html");
  return wantsPage ? c.html(STRAY_PAGE, status) : c.json({ error: { code, message } }, status);
}

async function withTitles({ client }: Services, message: string): Promise<string> {
  const titles = new Map<string, string>();
  for (const id of [...new Set(message.match(MADE_UP_ID))].slice(0, MOST_NAMED)) {
    const [card] = await client.call(readMatches, { text: id, limit: 1 }).catch(() => []);
    if (card?.id === id) titles.set(id, `“${card.title}”`);
  }
  return message.replace(MADE_UP_ID, (id) => titles.get(id) ?? id);
}

function parse(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch (cause) {
    throw new CoppiceError("invalid_input", `The request is not JSON: ${messageOf(cause)}`, { cause });
  }
}
