import { afterEach, expect, test, vi } from "vitest";
import { withRemote } from "../../../test/support/clones.ts";
import { RUN_ACTOR } from "../../model/attempt.ts";
import { readRecords } from "../../platform/store/records.ts";
import { addNote } from "../tasks/edit.ts";
import { exportTasks } from "../tasks/export.ts";
import { applyVerb } from "../tasks/status-change.ts";
import { readSnapshot, STATE_REF, writeSnapshot } from "./state-branch.ts";
import { syncState } from "./sync.ts";

afterEach(() => void vi.unstubAllEnvs());

/** As the first release reported them. */
const EVIDENCE = [
  "The check `npm test` exited with status 1.\nPRINTED",
  "`git commit` exited with status 1.\nPRINTED",
  "The set-up command `make` was stopped after 10m00s.\nPRINTED",
  "The command was killed by SIGSEGV.\nPRINTED",
  "The agent failed: PRINTED",
  "The agent exited with status 1 in the middle of its turn.\nIts error output:\nPRINTED",
  "The agent ran out of tokens.\nPRINTED",
  "[120 earlier characters cut]\nPRINTED",
  "The worker box cannot go on. PRINTED",
];
const FEEDBACK = "The agent forgot the empty list.\nAdd a test.";

function failAsTheReleaseDid({ workspace, add }) {
  const id = add("task");
  const apply = (verb, message?) => applyVerb(workspace, id, verb, { actor: RUN_ACTOR, message });
  for (const message of [...EVIDENCE, FEEDBACK]) {
    apply("claim");
    apply("submit");
    apply("reject", message);
  }
  apply("fail", `Gave up after 3 attempts. Its work is on the branch coppice/a.\n${EVIDENCE[0]}`);
  return id;
}

const onBranch = (remote) => remote.git("grep", "-h", "", "coppice/state");

test("output in old history is neither synced nor exported, and stays whole where it was written", async () => {
  const { first, remote, clone } = await withRemote();
  const id = failAsTheReleaseDid(first);
  const before = first.show(id);
  await syncState(first.workspace);
  const second = await clone();
  addNote(second.workspace, id, "Seen.");
  for (const { workspace } of [second, first]) await syncState(workspace);

  expect(remote.git("log", "-p", "coppice/state")).not.toContain("PRINTED");
  expect(first.show(id)).toMatchObject({ resolution: before.resolution, history: before.history });
  expect(second.show(id).resolution).toMatch(/^Gave up after 3 attempts\..*\nThe work failed its check\.$/);
  expect(second.show(id).history.map(({ message }) => message)).toContain(FEEDBACK);
  expect(await exportTasks(first.workspace)).toEqual(await exportTasks(second.workspace));
  for (const { workspace } of [first, second])
    expect(await syncState(workspace)).toMatchObject({ sent: 0, received: 0 });
});

test("output that is on the branch already is taken off it, once, with the way to drop its commits", async () => {
  const { first, remote, clone } = await withRemote();
  const id = failAsTheReleaseDid(first);
  const records = [...readRecords(first.workspace.db).values()];
  writeSnapshot(first.workspace, readSnapshot(first.workspace, undefined), records);
  first.repo.git("push", "origin", STATE_REF);
  const second = await clone();
  const warn = vi.fn();

  await syncState({ ...second.workspace, warn });
  const tip = remote.git("rev-parse", "coppice/state");
  for (const { workspace } of [first, second]) await syncState({ ...workspace, warn });

  expect(onBranch(remote)).not.toContain("PRINTED");
  expect(remote.git("rev-parse", "coppice/state")).toBe(tip);
  expect(warn.mock.calls).toEqual([
    [expect.stringContaining("git push origin --delete coppice/state && coppice sync")],
  ]);
  expect(second.show(id).resolution).toContain("PRINTED");

  first.repo.git("push", "origin", "--delete", "coppice/state");
  for (const { workspace } of [first, second]) await syncState(workspace);
  expect(remote.git("log", "-p", "coppice/state")).not.toContain("PRINTED");
  expect(onBranch(remote)).toContain("Gave up after 3 attempts");
});

test("a secret that one sync removed is not sent by a later one that does not know it", async () => {
  const { first, remote } = await withRemote();
  const id = first.add("task");
  applyVerb(first.workspace, id, "block", { actor: "ada", message: "zz-top-secret is refused" });
  vi.stubEnv("SERVICE_TOKEN", "zz-top-secret");
  await syncState(first.workspace);
  vi.unstubAllEnvs();
  addNote(first.workspace, id, "Later.");
  await syncState(first.workspace);

  expect(remote.git("log", "-p", "coppice/state")).not.toContain("zz-top-secret");
  expect(onBranch(remote)).toContain("[removed] is refused");
  expect(first.show(id).resolution).toBe("zz-top-secret is refused");
});
