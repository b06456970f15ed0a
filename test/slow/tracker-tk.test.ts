import { fork } from "node:child_process";
import { once } from "node:events";
import { chmodSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { gitRepo } from "../support/repo.ts";
import { landedIds, runJson, WRITE } from "../support/run.ts";
import { addProject, refs, tkBacklog, WORK } from "../support/trackers/backlogs.ts";
import { fromContract, trackerContract } from "../support/trackers/contract.ts";
import { ids } from "../support/workspace.ts";

trackerContract(tkBacklog);
fromContract(tkBacklog);

const WRITER = join(import.meta.dirname, "../support/trackers/tk-writer.ts");

const ticket = (id, fields = "status: open") => `---\nid: ${id}\n${fields}\n---\n# Title of ${id}\n`;

test.each([
  ["LF", "", "\n"],
  ["CRLF and a byte order mark", "\ufeff", "\r\n"],
])("with %s, only the lines concerned change", async (_, mark, end) => {
  const { repo, open } = await tkBacklog();
  const file = (lines) => mark + lines.join(end) + end;
  const rest = ["deps:", "  - a-2", "# a remark", "assignee: @me", "x-custom:   kept  "];
  const body = ["---", "# Title", "", "---", "status: open"];
  repo.write(".tickets/a-1.md", file(["---", "id: a-1", "status: open", ...rest, ...body]));
  repo.write(".tickets/a-2.md", ticket("a-2"));
  chmodSync(repo.path(".tickets/a-1.md"), 0o664);
  const tracker = await open({ ref: "tk:a-1" });
  const text = () => repo.read(".tickets/a-1.md").replace(/\*\*\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ\*\*/, "**TIME**");
  expect((await tracker.getTaskTree("tk:a-1")).relations).toEqual([
    { type: "depends_on", from: "tk:a-1", to: "tk:a-2" },
  ]);

  await tracker.setTaskStatus("tk:a-1", "review");
  expect(text()).toBe(file(["---", "id: a-1", "status: in_progress", ...rest, "coppice-status: review", ...body]));

  await tracker.setTaskStatus("tk:a-1", "done", "Fixed.\n---");
  const note = ["", "## Notes", "", "**TIME**", "", "Coppice: done", "", "> Fixed.", "> ---"];
  expect(text()).toBe(file(["---", "id: a-1", "status: closed", ...rest, ...body, ...note]));
  expect(statSync(repo.path(".tickets/a-1.md")).mode & 0o777).toBe(0o664);
  expect(readdirSync(repo.path(".tickets"))).toEqual(["a-1.md", "a-2.md"]);
});

test.each(["Status : Open", 'status: "open"', "status:\n  open", "type: task"])(
  "a status written as %j is replaced by one that tk reads",
  async (fields) => {
    const { repo, open } = await tkBacklog();
    repo.write(".tickets/a-1.md", ticket("a-1", fields));
    await (await open({ ref: "tk:a-1" })).setTaskStatus("tk:a-1", "done");
    expect(repo.read(".tickets/a-1.md")).toBe(
      ticket("a-1", `${/type/.test(fields) ? `${fields}\n` : ""}status: closed`),
    );
  },
);

test("processes that write one ticket at once lose nothing", async () => {
  const { repo, store, open } = await tkBacklog();
  const task = store.add({ title: "task" });
  const writers = Array.from({ length: 4 }, () =>
    fork(WRITER, [repo.dir, task.ref], { execArgv: ["--import", "tsx"] }),
  );
  await Promise.all(writers.map((writer) => once(writer, "message")));

  for (const writer of writers) writer.send(25);
  await Promise.all(writers.map((writer) => once(writer, "exit")));

  expect(Object.keys((await (await open(task)).getTask(task.ref)).data)).toHaveLength(100);
});

test("what tk does to a ticket overrules what Coppice noted on it", async () => {
  const { store, open } = await tkBacklog();
  const task = store.add({ title: "task" });
  const tracker = await open(task);
  await tracker.setTaskStatus(task.ref, "failed", "It broke.");
  store.close(task);
  expect(await tracker.getTask(task.ref)).toMatchObject({ status: "done", resolution: null });
});

test("a run leaves a ticket that a person has started, but closes a project that they have", () => {
  const repo = gitRepo({
    ".tickets/a-1.md": ticket("a-1", "status: in_progress"),
    ".tickets/a-2.md": ticket("a-2", "status: open\nparent: a-1"),
    ".tickets/a-3.md": ticket("a-3", "status: in_progress\nassignee: Ada"),
    ".tickets/a-4.md": ticket("a-4", "status: open\ndeps: [a-9]"),
  });

  expect(runJson(repo, "--from", "tk", "--exec", WRITE).unfinished).toMatchObject([
    { id: "tk:a-3", reason: "is held by Ada" },
    { id: "tk:a-4", reason: "waits for tk:a-9, which does not exist" },
  ]);
  expect(landedIds(repo)).toEqual(["tk:a-2"]);
  expect(repo.read(".tickets/a-1.md")).toContain("status: closed");
});

test("an agent's edits to tickets do not land", async () => {
  const { repo, store, run } = await tkBacklog();
  const [, task, other] = addProject(store, "task", "other");
  repo.commit();

  const { status, stderr } = await run(task, "--exec", `${WORK}; rm ${other.file}`);

  expect([status, landedIds(repo)]).toEqual([0, refs(task)]);
  expect(stderr).toContain(`edits to ${other.file} were left out`);
  expect(repo.git("status", "--porcelain")).toBe(`M ${task.file}`);
});

test("the folder and a ticket are found as tk finds them", () => {
  const repo = gitRepo({
    ".tickets/ab-12.md": ticket("ab-12"),
    ".tickets/ab-123.md": ticket("ab-123"),
    "elsewhere/cd-1.md": ticket("cd-1"),
    "src/deep/file": "",
  });
  const list = (from) => ids(repo.json("-C", "src/deep", "list", "--from", from)).sort();

  expect(list("tk")).toEqual(["tk:ab-12", "tk:ab-123"]);
  expect([list("tk:ab-12"), list("tk:23")]).toEqual([["tk:ab-12"], ["tk:ab-123"]]);
  expect(repo.error("list", "--from", "tk:ab").code).toBe("ambiguous");
  expect(repo.error("list", "--from", "tk:zz").code).toBe("not_found");
  repo.env.TICKETS_DIR = repo.path("elsewhere");
  expect(list("tk")).toEqual(["tk:cd-1"]);
  repo.env.TICKETS_DIR = "nowhere";
  expect(repo.error("list", "--from", "tk").message).toMatch("TICKETS_DIR is nowhere");
});

test("a broken ticket is an error that names its line, and so are two with one id", () => {
  const repo = gitRepo({ ".tickets/README.md": "# Tickets\n", ".tickets/a-1.md": ticket("a-1") });
  expect(repo.run("list", "--from", "tk")).toMatchObject({ status: 0, stderr: expect.stringContaining("README.md") });

  repo.write(".tickets/a-2.md", ticket("a-2", "<<<<<<< HEAD"));
  expect(repo.error("list", "--from", "tk").message).toBe(".tickets/a-2.md:3: a merge conflict is unresolved");
  repo.write(".tickets/a-2.md", ticket("a-2").replaceAll("\n", "\r"));
  expect(repo.error("list", "--from", "tk").message).toMatch("a-2.md:1: its lines end in CR alone");
  repo.write(".tickets/a-2.md", ticket("a-1"));
  expect(repo.error("list", "--from", "tk").message).toMatch("have the same id");
});
