import { readTicket } from "../trackers/tk/ticket.ts";
import { newItem, type Reader } from "./item.ts";
import { ForeignRecord, timeOf } from "./record.ts";

/** Reads the files of tk's `.tickets/`. */
export const readTk: Reader = (files, { remarks }) =>
  files.map(({ name, text }) => {
    const { id, title, description, notes, fields } = readTicket(text, name);
    const record = new ForeignRecord(fields, `${name}:1`, remarks);
    record.name = id;
    return newItem({
      key: id.toLowerCase(),
      name: { id },
      where: record.where,
      title,
      description,
      status: record.status(),
      kind: record.kind("type"),
      priority: record.priority(),
      labels: record.list("tags"),
      assignee: record.text("assignee") ?? null,
      parent: record.text("parent")?.toLowerCase() ?? null,
      dependsOn: record.list("deps").map((blocker) => blocker.toLowerCase()),
      createdAt: record.time("created"),
      notes: notes.map(({ at, text }) => ({ text, at: timeOf(at) })),
      fields: record.rest(),
    });
  });
