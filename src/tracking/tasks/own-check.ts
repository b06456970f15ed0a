import { isDeepStrictEqual } from "node:util";
import type { TaskContent } from "../../model/task.ts";
import { foldWord } from "../../model/vocabulary.ts";
import type { Database } from "../../platform/store/database.ts";
import { readBaseline } from "../../platform/store/imports.ts";

/** What a task's file says of how its work is judged. */
export interface OwnCheck {
  verify: string | undefined;
  changesTests: boolean;
}

const KEYS = ["verify", "changesTests"] as const;

function keyIn(fields: Record<string, unknown>, name: string): string | undefined {
  return Object.keys(fields).find((key) => foldWord(key) === foldWord(name));
}

/** A command is taken only from a person or an agent of theirs, so one that an earlier release imported does not count. */
export function ownCheckOf(db: Database, id: string, fields: Record<string, unknown>): OwnCheck {
  const [verify, changesTests] = KEYS.map((name) => {
    const key = keyIn(fields, name);
    const imported = key && readBaseline<{ content?: Pick<TaskContent, "fields"> }>(db, id)?.content?.fields[key];
    return key === undefined || isDeepStrictEqual(imported, fields[key]) ? undefined : fields[key];
  });
  const commands = [verify ?? []]
    .flat()
    .map((each) => `${typeof each === "object" ? JSON.stringify(each) : each}`.trim())
    .filter(Boolean);
  const command = commands.length > 1 ? commands.map((each) => `(${each})`).join(" && ") : commands[0];
  return { verify: command, changesTests: /^(true|yes)$/i.test(`${changesTests}`) };
}

/** The fields with these set. An empty check, or `false`, takes its key away. */
export function withOwnCheck(fields: Record<string, unknown>, given: Partial<OwnCheck>): Record<string, unknown> {
  const changed = { ...fields };
  for (const name of KEYS) {
    const value = name === "verify" ? given.verify?.trim() : given.changesTests;
    if (value) changed[keyIn(fields, name) ?? name] = value;
    else if (value !== undefined) delete changed[keyIn(fields, name) ?? name];
  }
  return changed;
}

/** For fields from another tool's file, which are kept but must neither run a command nor allow anything. */
export function withoutOwnCheck(fields: Record<string, unknown>): Record<string, unknown> {
  const isOurs = (key: string) => KEYS.some((name) => foldWord(name) === foldWord(key));
  return Object.fromEntries(
    Object.entries(fields).map(([key, value]) => [isOurs(key) ? `original ${key}` : key, value]),
  );
}
