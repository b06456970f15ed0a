import * as z from "zod";
import { CoppiceError } from "../../model/errors.ts";
import { foldWord, parsePriority, parseStatus } from "../../model/vocabulary.ts";
import { TOOLS, type ToolInput, type ToolName } from "./definitions.ts";

/** The statuses that `update_task` leaves to another tool. */
const TOOL_FOR_STATUS = new Map<unknown, ToolName>([
  ["in_progress", "claim_task"],
  ["review", "complete_task"],
  ["done", "complete_task"],
]);

/** Takes a slip that can mean only one thing as it was meant, since a refusal costs the model a turn. */
export function readInput<Name extends ToolName>(name: Name, given: unknown): ToolInput<Name> {
  const shape: Record<string, z.ZodType> = TOOLS[name].input;
  const names = Object.keys(shape);
  const sent = new Map(Object.entries(given ?? {}).filter(([, value]) => !isLeftOut(value)));
  const meant = new Map<string, unknown>();
  for (const [key, value] of sent) {
    const known = nameMeant(names, key);
    const schema = known !== undefined && (known === key || !(sent.has(known) || meant.has(known))) && shape[known];
    if (schema) meant.set(known, valueMeant(known, schema, value));
    else meant.set(key, value);
  }

  const { data, error } = z.strictObject(shape).safeParse(Object.fromEntries(meant), {
    error: ({ input }) => (input === undefined ? "It is required" : undefined),
  });
  if (data) return data as ToolInput<Name>;
  const other = name === "update_task" && TOOL_FOR_STATUS.get(meant.get("status"));
  if (other)
    throw new CoppiceError("usage", `Nothing was changed. For the status ${meant.get("status")}, use ${other}.`);
  const faults = error.issues.slice(0, 5).map(({ path, message }) => [...path, message].join(": "));
  throw new CoppiceError("usage", `${faults.join("; ")}. ${name} takes ${names.join(", ")}.`);
}

/** Some models send null or "" for every argument that they mean to leave out. */
function isLeftOut(value: unknown): boolean {
  return value === null || value === "";
}

function nameMeant(names: string[], key: string): string | undefined {
  const wanted = foldWord(key) === "id" ? ["taskid", "sessionid"] : [foldWord(key)];
  return names.find((name) => wanted.includes(foldWord(name)));
}

/** What has no reading that fits is returned as it is, for the schema to refuse. */
function valueMeant(name: string, schema: z.ZodType, value: unknown): unknown {
  const readings = typeof value === "string" ? readingsOf(name, value.trim()) : [];
  if (typeof value === "number") readings.push(String(value));
  const fitting = [value, ...readings]
    .map((reading) => (Array.isArray(reading) ? reading.filter((item) => !isLeftOut(item)) : reading))
    .find((reading) => reading !== undefined && schema.safeParse(reading).success);
  // The status is named plainly even when it is refused, so that the refusal can name the tool for it.
  return fitting ?? (name === "status" ? (readings[0] ?? value) : value);
}

function readingsOf(name: string, text: string): unknown[] {
  if (name === "status") return [unlessRefused(() => parseStatus(text)), text.toLowerCase()];
  if (name === "priority") return [parsePriority(text)];
  // A path may have commas and brackets in it. Anything else in brackets is a list, to be read as JSON or not at all.
  const list = name === "at" ? [text] : text.startsWith("[") ? undefined : text.split(/\s*,\s*/);
  return [unlessRefused(() => JSON.parse(text)), text.toLowerCase(), list];
}

function unlessRefused(read: () => unknown): unknown {
  try {
    return read();
  } catch {
    return undefined;
  }
}
