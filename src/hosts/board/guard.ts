import { createHash, timingSafeEqual } from "node:crypto";
import type { MiddlewareHandler } from "hono";
import { bodyLimit } from "hono/body-limit";
import { every } from "hono/combine";
import { secureHeaders } from "hono/secure-headers";
import { CoppiceError } from "../../model/errors.ts";
import { LIMITS } from "../../model/limits.ts";
import { STRAY_STYLE } from "./stray-page.ts";

/** Room for the largest task file, with the escapes that JSON adds. */
const BODY_BYTES = 2 * LIMITS.taskFileBytes;

/** Any port will do, so that a forwarded one works. It is the name that a rebinding attack cannot have. */
const LOOPBACK_HOST = /^(127\.0\.0\.1|localhost)(:\d+)?$/i;

const [NONE, SELF] = [["'none'"], ["'self'"]];

/** The board can land code, so only the holder of its address may use it, and only from its own page. */
export function guard(token: string): MiddlewareHandler {
  return every(
    secureHeaders({
      contentSecurityPolicy: {
        ...{ defaultSrc: NONE, baseUri: NONE, formAction: NONE, frameAncestors: NONE },
        ...{ scriptSrc: SELF, styleSrc: [...SELF, STRAY_STYLE], imgSrc: SELF, connectSrc: SELF },
        requireTrustedTypesFor: ["'script'"],
      },
      strictTransportSecurity: false,
      xFrameOptions: "DENY",
    }),
    async ({ req, header }, next) => {
      header("Cache-Control", "no-store");
      const [host = "", origin] = [req.header("Host"), req.header("Origin")];
      if (!LOOPBACK_HOST.test(host) || (origin !== undefined && origin !== `http://${host}`))
        throw new CoppiceError("unauthorised", "The board answers only its own page, on this machine.");
      // Not a cookie, which the browser would also send to every other server on this machine.
      if (!timingSafeEqual(digest(req.query("token") ?? ""), digest(token)))
        throw new CoppiceError("unauthorised", 'Open the whole address that "coppice board" printed, with its token.');
      await next();
    },
    bodyLimit({ maxSize: BODY_BYTES, onError: refuseBody }),
  );
}

function refuseBody(): never {
  throw new CoppiceError("limit_exceeded", `A request is limited to ${BODY_BYTES / 2 ** 20} MiB. Shorten the text.`);
}

function digest(text: string): Buffer {
  return createHash("sha256").update(text).digest();
}
