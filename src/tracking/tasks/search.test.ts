import { expect, test } from "vitest";
import { ids, openIn } from "../../../test/support/workspace.ts";
import { selectTasks } from "../../platform/store/task-lists.ts";
import { addNote } from "./edit.ts";
import { searchFilter } from "./search.ts";

const WORDS =
  `navigation keyboard deployment running stopped happiness organization usability dependencies automatically
  effectiveness successful performance configuring activities management relational generalizations`.split(/\s+/);

async function searchable() {
  const { workspace, add } = await openIn();
  const found = (text, options = {}) => ids(selectTasks(workspace.db, searchFilter(workspace, text, options)));
  return { workspace, add, found };
}

test("every start of a word finds it, even where another task has that start as a word", async () => {
  const { add, found } = await searchable();
  for (const word of WORDS) {
    const starts = [...word].map((_, index) => word.slice(0, index + 1));
    const id = add(word);
    add(starts.join(" "));
    for (const start of starts) expect(found(start), start).toContain(id);
  }
});

test("the inside of a word is found when no word starts so, within the filters", async () => {
  const { workspace, add, found } = await searchable();
  const [restart, art, noted] = [add("Restart the OAuthClient"), add("Art"), add("Other", { kind: "bug" })];
  addNote(workspace, noted, "See authclient_v2");
  expect(found("art")).toEqual([art]);
  expect(found("thclient")).toEqual([restart, noted]);
  expect(found("thclient", { kinds: ["bug"] })).toEqual([noted]);
  expect(found("thclient", { ids: [restart] })).toEqual([restart]);
  expect(found("estar thcl")).toEqual([restart]);
  for (const text of ["th%nt", "uth_lient", '"thclient"']) expect(found(text), text).toEqual([]);
});
