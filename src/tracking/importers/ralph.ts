import { basename } from "node:path";
import { foldWord } from "../../model/vocabulary.ts";
import { splitTitle } from "./checklist/labels.ts";
import { checkIn } from "./checks.ts";
import { type Item, idFromTitle, newGroup, newItem, type Reader } from "./item.ts";
import { type Fields, isFields, parseJson } from "./json.ts";
import { ForeignRecord } from "./record.ts";
import { refusal } from "./remarks.ts";
import { inSequence } from "./sequence.ts";

const TEXTS = { description: "", acceptanceCriteria: "Acceptance Criteria", steps: "Steps", notes: "Notes" };
const CHECK_KEYS = ["verify", "verification", "validation", "testCommand", "verifyCommand"];
const LINK_KEYS = ["dependsOn", "dependencies", "blockedBy"];

/** The key of the list of stories. Ralph's many versions name it differently, but all say which stories pass. */
export function storiesKeyIn(json: Fields): string | undefined {
  const lists = Object.keys(json).filter((key) => Array.isArray(json[key]));
  return (
    lists.find((key) => /^(user)?stories$/.test(foldWord(key))) ?? lists.find((key) => [json[key]].flat().some(isStory))
  );
}

export function isStory(value: unknown): boolean {
  return isFields(value) && Object.keys(value).some((key) => foldWord(key) === "passes");
}

/** Reads Ralph's `prd.json`. Ralph takes one story at a time, the lowest priority number first. */
export const readRalph: Reader = (files, { remarks, parallel }) =>
  files.flatMap(({ name, text }) => {
    const parsed = parseJson(text, name);
    const json = Array.isArray(parsed) ? { stories: parsed } : parsed;
    const key = isFields(json) ? storiesKeyIn(json) : undefined;
    if (!isFields(json) || key === undefined) throw refusal(`${name}:1`, 'expected a "userStories" list.');

    const record = new ForeignRecord(json, `${name}:1`, remarks);
    const ranked = record.records(key, (index) => `${name}, item ${index + 1}`).map(readStory);
    const stories = ranked.sort((a, b) => a.rank - b.rank).map(({ item }) => item);
    if (stories.length === 0) return [];
    // The project's name stays from plan to plan, and the branch's does not.
    const names = [record.text("title") ?? record.text("project") ?? record.text("name"), record.text("branchName")];
    const plan = newGroup("plan", {
      title: splitTitle(names.filter(Boolean).join(": ") || basename(name)).title,
      where: record.where,
      description: describe(record, { description: "" }),
    });

    for (const story of stories) story.parent = plan.key;
    return [plan, ...(parallel ? stories : inSequence(stories))];
  });

function readStory(record: ForeignRecord): { item: Item; rank: number } {
  const stated = record.text("title") ?? record.text("name");
  const { title } = splitTitle(
    stated ?? record.peek("story") ?? record.peek("description") ?? record.required("title"),
  );
  const id = record.id("id") ?? idFromTitle(title);
  record.name = id;
  const rank = Number(record.word("priority"));
  if (!Number.isNaN(rank)) record.take("priority");
  const passes = record.peek("passes") === undefined ? undefined : record.flag("passes");
  record.take("passes");
  const said = record.status();
  const command = CHECK_KEYS.map((key) => record.peek(key)).find(Boolean);
  const item = newItem({
    key: id.toLowerCase(),
    name: { id },
    title,
    where: record.where,
    // `passes` is what Ralph goes by.
    status: passes ? "done" : passes === false && said === "done" ? "open" : said,
    priority: record.priority(),
    labels: [...record.names("labels"), ...record.names("category")],
    dependsOn: LINK_KEYS.flatMap((key) => record.names(key)).map((other) => other.toLowerCase()),
    description: describe(record, TEXTS),
  });
  const criteria = /^## Acceptance Criteria\n([\s\S]*?)(?=\n## |(?![\s\S]))/m.exec(item.description)?.[1] ?? "";
  item.check = checkIn(
    `<verify>${command === undefined ? criteria : /`/.test(command) ? command : `\`${command}\``}</verify>`,
  );
  return { item, rank: Number.isNaN(rank) ? Number.MAX_SAFE_INTEGER : rank };
}

/** Ralph's agent reads the whole file, so every key that is left goes into the text. */
function describe(record: ForeignRecord, headings: Record<string, string>): string {
  const known = Object.entries(headings).map(([key, heading]) => [heading, record.take(key)] as const);
  return [...known, ...Object.entries(record.rest())]
    .filter(([, value]) => value !== undefined)
    .map(([heading, value]) => (heading ? `## ${heading}\n\n` : "") + asMarkdown(value))
    .join("\n\n");
}

function asMarkdown(value: unknown): string {
  const inline = (each: unknown) => (typeof each === "string" ? each.trim() : JSON.stringify(each));
  if (Array.isArray(value)) return value.map((each) => `- ${inline(each)}`).join("\n");
  return isFields(value)
    ? Object.entries(value)
        .map(([key, each]) => `- ${key}: ${inline(each)}`)
        .join("\n")
    : inline(value);
}
