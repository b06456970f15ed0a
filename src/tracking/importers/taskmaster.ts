import { LIMITS } from "../../model/limits.ts";
import { type Item, newGroup, newItem, type Reader } from "./item.ts";
import { isFields, parseJson } from "./json.ts";
import { ForeignRecord } from "./record.ts";
import { type Remarks, refusal, tooDeep } from "./remarks.ts";

const TEXTS = {
  description: "",
  details: "Details",
  testStrategy: "Test Strategy",
  acceptanceCriteria: "Acceptance Criteria",
};

/** Task Master puts a legacy file's tasks under this tag when it upgrades the file. */
const DEFAULT_TAG = "master";

/** Reads Task Master's `tasks.json`, tagged or legacy. */
export const readTaskMaster: Reader = (files, { remarks }) =>
  files.flatMap(({ name, text }) => {
    const json = parseJson(text, name);
    const entries = Object.entries(isFields(json) ? json : {});
    const hasTasks = (value: unknown) => isFields(value) && Array.isArray(value.tasks);
    const legacy = isFields(json) && hasTasks(json);
    const tags = entries.filter(([, value]) => hasTasks(value));
    if (!legacy && tags.length === 0)
      throw refusal(`${name}:1`, 'expected a "tasks" list, at the top or under each tag.');
    for (const [key, value] of entries) {
      if (!hasTasks(value) && !(legacy && key === "tasks"))
        remarks.add("Left out, as it describes the file and no task", key);
    }

    const untagged = legacy ? readTasks(new ForeignRecord(json, name, remarks), DEFAULT_TAG, remarks) : [];
    return untagged.concat(
      tags.flatMap(([tag, value]) =>
        isFields(value) ? readTag(new ForeignRecord(value, `${name}, tag ${tag}`, remarks), tag, remarks) : [],
      ),
    );
  });

function readTag(record: ForeignRecord, tag: string, remarks: Remarks): Item[] {
  const items = readTasks(record, tag, remarks);
  if (items.length === 0) {
    remarks.add("Left out, as the tag has no tasks", tag);
    return [];
  }
  const [metadata] = record.records("metadata");
  const project = newGroup(tag, {
    title: tag,
    where: record.where,
    scope: scopeOf(tag),
    description: metadata?.text("description") ?? "",
    createdAt: metadata?.time("created"),
    fields: { ...record.rest(), ...metadata?.rest() },
  });
  for (const item of items) item.parent ??= project.key;
  return [project, ...items];
}

function readTasks(list: ForeignRecord, tag: string, remarks: Remarks): Item[] {
  const keyOf = (id: string) => (tag === DEFAULT_TAG ? id : `${tag}:${id}`);
  const items: Item[] = [];

  const add = (records: ForeignRecord[], parent?: Item): void => {
    const within = (id: string) => (parent && !id.startsWith(`${parent.name.id}.`) ? `${parent.name.id}.${id}` : id);
    const siblings = new Set(records.map((record) => within(record.peek("id") ?? "")));
    for (const record of records) {
      const id = within(record.required("id"));
      record.name = keyOf(id);
      const subtasks = record.records("subtasks", (index) => `${record.where}, subtask ${index + 1}`);
      const dependsOn = record.list("dependencies").map((blocker) => {
        if (!parent || blocker.includes(".")) return keyOf(blocker);
        if (siblings.has(within(blocker))) return keyOf(within(blocker));
        remarks.add(
          "A subtask has no such sibling, so it waits for the task of that number",
          `${record.name} → ${blocker}`,
        );
        return keyOf(blocker);
      });
      // It repeats the nesting, and is often the text "undefined".
      if (parent) for (const key of ["parentId", "parentTaskId"]) record.take(key);

      const item = newItem({
        key: record.name,
        name: { id },
        scope: scopeOf(tag),
        where: record.where,
        title: record.required("title"),
        description: record.sections(TEXTS),
        kind: subtasks.length > 0 ? "project" : "task",
        status: record.status(),
        priority: record.priority(parent?.priority),
        labels: [...record.list("labels"), ...record.list("tags")],
        assignee: record.text("assignee") ?? null,
        parent: parent?.key ?? null,
        dependsOn,
        createdAt: record.time("createdAt"),
        updatedAt: record.time("updatedAt"),
        fields: record.rest(),
      });
      items.push(item);
      if (id.split(".").length <= LIMITS.nestingLevels) add(subtasks, item);
      else throw tooDeep(record.where);
    }
  };
  add(list.records("tasks", (index) => `${list.where}, task ${index + 1}`));
  return items;
}

function scopeOf(tag: string): string | undefined {
  return tag === DEFAULT_TAG ? undefined : tag;
}
