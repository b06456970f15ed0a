import { useLayoutEffect, useState } from "preact/hooks";
import { CoppiceError } from "../../../../model/errors.ts";
import type { READS, WRITES } from "../../api.ts";
import { apiUrl, changes, connection } from "./connection.ts";

type Calls = typeof READS & typeof WRITES;
export type RouteInput<Name extends keyof Calls> = Parameters<Calls[Name]>[1];
export type RouteOutput<Name extends keyof Calls> = Awaited<ReturnType<Calls[Name]>>;

/** Reading takes at most this share of the time, so that a busy run or a slow answer leaves the page responsive. */
const DUTY = 1 / 3;

/** By route, the last request that got no reply. It may have been carried out, so the same one is sent with the same key. */
const unanswered = new Map<string, { body: string; key: string }>();

export async function write<Name extends keyof typeof WRITES>(
  name: Name,
  input: RouteInput<Name>,
): Promise<RouteOutput<Name>> {
  const [body, last] = [JSON.stringify(input), unanswered.get(name)];
  const key = last?.body === body ? last.key : crypto.randomUUID();
  unanswered.delete(name);
  try {
    return JSON.parse(await ask(apiUrl(name), { method: "POST", body, headers: { "Idempotency-Key": key } }));
  } catch (error) {
    if (error instanceof NoReply) unanswered.set(name, { body, key });
    throw error;
  } finally {
    changes.value++;
  }
}

export async function read<Name extends keyof typeof READS>(
  name: Name,
  input: RouteInput<Name>,
): Promise<RouteOutput<Name>> {
  return JSON.parse(await ask(apiUrl(name, input)));
}

export class NoReply extends CoppiceError {
  constructor(cause: unknown) {
    super("unavailable", 'The board is not answering. Is "coppice board" still running?', { cause });
  }
}

export interface Reading<Data> {
  /** The last answer stays until the next has come. */
  data?: Data;
  error?: CoppiceError;
}

/** Reads now and after every change. `pollMs` is for what changes outside the store, such as source files. */
export function useRead<Name extends keyof typeof READS>(
  name: Name,
  input: RouteInput<Name>,
  pollMs?: number,
): Reading<RouteOutput<Name>> {
  const [reading, setReading] = useState<Reading<RouteOutput<Name>>>({});
  const url = apiUrl(name, input);
  useLayoutEffect(() => {
    let [isWanted, isReading, isStale, last] = [true, false, false, ""];
    async function refresh(): Promise<void> {
      isStale = true;
      if (isReading) return;
      isReading = true;
      while (isStale && isWanted) {
        isStale = false;
        const began = performance.now();
        try {
          const text = await ask(url);
          if (isWanted && text !== last) setReading({ data: JSON.parse(text) });
          last = text;
        } catch (error) {
          // The banner says when the board is out of reach, and what was read before stays.
          const isRefusal = error instanceof CoppiceError && !["unavailable", "unauthorised"].includes(error.code);
          if (isWanted && isRefusal) setReading(({ data }) => ({ data, error }));
          last = "";
        }
        await new Promise((rested) => setTimeout(rested, Math.min(500, (performance.now() - began) * (1 / DUTY - 1))));
      }
      isReading = false;
    }
    const unsubscribe = changes.subscribe(() => void refresh());
    const poll = pollMs && setInterval(() => document.hidden || connection.value !== "live" || refresh(), pollMs);
    return () => {
      isWanted = false;
      unsubscribe();
      clearInterval(poll);
    };
  }, [url, pollMs]);
  return reading;
}

async function ask(url: string, init?: RequestInit): Promise<string> {
  const lost = (cause: unknown) => Promise.reject(new NoReply(cause));
  const response = await fetch(url, init).catch(lost);
  const text = await response.text().catch(lost);
  if (response.ok) return text;
  const { error } = JSON.parse(text);
  throw new CoppiceError(error.code, error.message);
}
