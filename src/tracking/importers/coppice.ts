import * as z from "zod/mini";
import { messageOf } from "../../model/errors.ts";
import { isSafeId } from "../../model/ids.ts";
import { DEFAULT_PRIORITY } from "../../model/task.ts";
import { parseKind, parsePriority, parseStatus } from "../../model/vocabulary.ts";
import { toTime } from "../../platform/store/read-task-file.ts";
import { type Item, newItem, type Reader } from "./item.ts";
import { type Row, rowsOf } from "./json.ts";
import { refusal } from "./remarks.ts";

function parsed<T>(parse: (text: string) => T) {
  return z.pipe(
    z.union([z.string(), z.number()], "expected text"),
    z.transform((input, context) => {
      try {
        return parse(`${input}`.trim());
      } catch (error) {
        context.issues.push({ code: "custom", input, message: messageOf(error) });
        return z.NEVER;
      }
    }),
  );
}

const text = z.string("expected text");
const word = parsed(String);
const time = parsed(toTime);
const status = parsed(parseStatus);
const list = <T extends z.ZodMiniType>(item: T) => z.nullish(z.array(item, "expected a list"));

const anchor = z.looseObject({
  path: text,
  symbol: z.optional(text),
  span: z.optional(z.tuple([z.int(), z.int()], "expected two byte offsets")),
  hash: z.optional(text),
  commit: z.optional(text),
  fingerprint: z.optional(text),
});

const exportedTask = z.object({
  id: word.check(
    z.refine((id) => isSafeId(id) && !/^readme$/i.test(id), "it must be a plain file name, and not README"),
  ),
  title: word,
  description: z.nullish(text),
  kind: z.nullish(parsed(parseKind)),
  status: z.nullish(status),
  priority: z.nullish(parsed(parsePriority)),
  labels: list(word),
  parent: z.nullish(word),
  dependsOn: list(word),
  anchors: list(anchor),
  source: z.nullish(
    z.object({
      format: text,
      id: z.optional(text),
      group: z.optional(text),
      origin: z.optional(text),
      edition: z.optional(text),
    }),
  ),
  assignee: z.nullish(text),
  resolution: z.nullish(text),
  leaseUntil: z.nullish(time),
  createdAt: z.nullish(time),
  updatedAt: z.nullish(time),
  fields: z.nullish(z.record(text, z.unknown(), "expected an object")),
  data: z.nullish(z.record(text, text, "expected an object")),
  notes: list(z.object({ text, author: z.optional(text), at: z.optional(time) })),
  history: list(
    z.object({
      at: time,
      actor: text,
      event: text,
      from: z.nullish(status),
      to: z.nullish(status),
      message: z.nullish(text),
    }),
  ),
});

export function isExportKey(key: string): boolean {
  return key === "file" || Object.hasOwn(exportedTask.shape, key);
}

/** Reads what `coppice export` writes. */
export const readExport: Reader = (files) => {
  const items = new Map<string, Item>();
  for (const file of files) {
    for (const row of rowsOf(file)) {
      const item = toItem(row);
      // Ids name files, and some file systems ignore letter case.
      const earlier = items.get(item.key.toLowerCase());
      if (earlier) throw refusal(row.where, `the id ${item.key} is also at ${earlier.where}. Give each task its own.`);
      items.set(item.key.toLowerCase(), item);
    }
  }
  return [...items.values()];
};

function toItem({ fields, where }: Row): Item {
  const { data: task, error } = exportedTask.safeParse(fields);
  if (!task) throw refusal(where, error.issues.map(({ path, message }) => `${path.join(".")}: ${message}`).join("; "));
  const unknown = Object.entries(fields).filter(([key]) => !isExportKey(key));
  return newItem({
    key: task.id,
    where,
    title: task.title,
    description: task.description ?? "",
    kind: task.kind ?? "task",
    status: task.status ?? "open",
    priority: task.priority ?? DEFAULT_PRIORITY,
    labels: task.labels ?? [],
    parent: task.parent || null,
    dependsOn: task.dependsOn ?? [],
    anchors: task.anchors ?? [],
    assignee: task.assignee ?? null,
    resolution: task.resolution ?? null,
    createdAt: task.createdAt ?? undefined,
    updatedAt: task.updatedAt ?? undefined,
    fields: { ...Object.fromEntries(unknown), ...task.fields },
    notes: task.notes ?? [],
    native: {
      source: task.source ?? null,
      leaseUntil: task.leaseUntil ?? null,
      data: task.data ?? {},
      history: task.history?.map(({ from = null, to = null, message = null, ...rest }) => ({
        ...rest,
        from,
        to,
        message,
      })),
    },
  });
}
