import { expect, test } from "vitest";
import { openIn } from "../../../test/support/workspace.ts";
import { claimTask } from "../tasks/claim.ts";
import { listTasks } from "../tasks/read.ts";
import { listFrom } from "./listing.ts";

test.each([
  ["Robin", "rOBIN", 1],
  ["Émile", "éMILE", 1],
  ["Émile", "e\u0301mile", 1],
  ["Οδυσσεύς", "ΟΔΥΣΣΕΎΣ", 1],
  ["Strauß", "STRAUSS", 1],
  ["Émile", "Emile", 0],
])("an assignee or label %s, asked for as %s, has %i matches in every tracker", async (stored, asked, count) => {
  const { workspace, repo, add, as } = await openIn();
  claimTask(as(stored), add("Task", { labels: [stored] }));
  add("Nobody's");
  repo.write(".tickets/a-1.md", `---\nid: a-1\nstatus: open\nassignee: ${stored}\ntags: [${stored}]\n---\n# Task\n`);
  repo.write(".tickets/a-2.md", "---\nid: a-2\nstatus: open\n---\n# Nobody's\n");

  for (const filter of [{ assignee: asked }, { labels: [asked] }]) {
    expect(listTasks(workspace, filter)).toHaveLength(count);
    expect(await listFrom(workspace, "tk", { ...filter, ready: false })).toHaveLength(count);
  }
});
