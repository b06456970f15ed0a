import { createHash } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import type { TaskContent } from "../../model/task.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { lastText } from "../../platform/store/file-index.ts";
import { mergeLines, type Side } from "./merge-lines.ts";

/** What a form can change. */
export type Editable = Pick<
  TaskContent,
  "title" | "description" | "kind" | "priority" | "labels" | "parent" | "dependsOn"
>;

/** A field that two edits changed in ways that cannot both stand, as it would be if either side won. */
export interface Clash extends Record<Side, Editable[keyof Editable]> {
  field: keyof Editable;
}

/** Names what a task's file says. A note or a change of status leaves it alone. */
export function revisionOf({ db }: Workspace, id: string): string {
  return createHash("sha256").update(lastText(db, id)).digest("base64url");
}

/** Carries an edit of `base` over to a task that now says `theirs`. Only the fields that the edit changed are given. */
export function mergeEdit(base: Editable, mine: Editable, theirs: Editable, winner: Side): Partial<Editable> {
  const chosen = <Field extends keyof Editable>(field: Field) =>
    winner === "mine" || theirs[field] === base[field] ? mine[field] : theirs[field];
  const listed = (field: "labels" | "dependsOn") => [
    ...theirs[field].filter((item) => mine[field].includes(item) || !base[field].includes(item)),
    ...mine[field].filter((item) => !base[field].includes(item) && !theirs[field].includes(item)),
  ];
  const merged: Editable = {
    ...{ title: chosen("title"), kind: chosen("kind"), priority: chosen("priority"), parent: chosen("parent") },
    ...{ labels: listed("labels"), dependsOn: listed("dependsOn") },
    description: mergeLines(base.description, { mine: mine.description, theirs: theirs.description }, winner),
  };
  return Object.fromEntries(
    fieldsOf(merged).flatMap((field) => (isDeepStrictEqual(mine[field], base[field]) ? [] : [[field, merged[field]]])),
  );
}

/** Where it matters who wins. */
export function clashesOf(base: Editable, mine: Editable, theirs: Editable): Clash[] {
  const outcome = (winner: Side) => ({ ...theirs, ...mergeEdit(base, mine, theirs, winner) });
  const [ifMine, ifTheirs] = [outcome("mine"), outcome("theirs")];
  return fieldsOf(mine)
    .filter((field) => !isDeepStrictEqual(ifMine[field], ifTheirs[field]))
    .map((field) => ({ field, mine: ifMine[field], theirs: ifTheirs[field] }));
}

function fieldsOf(content: Editable): (keyof Editable)[] {
  return Object.keys(content) as (keyof Editable)[];
}
