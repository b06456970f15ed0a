import type { EventEmitter } from "node:events";
import { Hono } from "hono";
import { streamSSE } from "hono/streaming";
import type { ClientErrorStatusCode } from "hono/utils/http-status";
import { CoppiceError, type ErrorCode, messageOf } from "../../model/errors.ts";
import { READS, type Route, type Services, WRITES } from "./api.ts";
import { assetsFor } from "./assets.ts";
import { guard } from "./guard.ts";

/** Any other refusal is a conflict with the state that things are in. */
const STATUS: Partial<Record<ErrorCode, ClientErrorStatusCode>> = {
  invalid_input: 400,
  unauthorised: 403,
  not_found: 404,
  limit_exceeded: 413,
};

/** `changes` emits `change` whenever the page should ask again for what it shows. */
export function boardApp(services: Services, token: string, changes: EventEmitter): Hono {
  const app = new Hono().use(guard(token));
  for (const [path, { type, text }] of Object.entries(assetsFor(token))) {
    app.get(path, (c) => c.body(text, 200, { "Content-Type": `${type}; charset=utf-8` }));
  }
  for (const [name, read] of Object.entries(READS) as [string, Route][]) {
    app.get(`/api/${name}`, async (c) => c.json(await read(services, parse(c.req.query("input") ?? "{}"))));
  }
  for (const [name, write] of Object.entries(WRITES) as [string, Route][]) {
    app.post(`/api/${name}`, async (c) => c.json(await write(services, parse(await c.req.text()))));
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

  app.notFound((c) => c.json({ error: { code: "not_found", message: "The board has no such page." } }, 404));
  return app.onError((error, c) => {
    const code = error instanceof CoppiceError ? error.code : "internal";
    if (code === "internal") services.warn(error.stack ?? error.message);
    return c.json({ error: { code, message: error.message } }, code === "internal" ? 500 : (STATUS[code] ?? 409));
  });
}

function parse(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch (cause) {
    throw new CoppiceError("invalid_input", `The request is not JSON: ${messageOf(cause)}`, { cause });
  }
}
