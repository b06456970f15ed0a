import { expect, test } from "vitest";
import { Repo, scratch } from "../support/repo.ts";
import { summaryOf } from "../support/run.ts";
import { hostedBacklog, pushToGitHub, WORK } from "../support/trackers/backlogs.ts";
import { FakeGitHub } from "../support/trackers/fake-github.ts";

test("a fresh clone records the merges that closed issues, and heeds what has happened to each since", async () => {
  const backlog = await hostedBacklog(new FakeGitHub());
  const { store: github, repo, ran } = backlog;
  repo.commit();
  const { origin } = await pushToGitHub(backlog, github);
  const issue = (title, ...after) => github.add({ title, labels: ["agent"], after });
  const [moved, reverted, reopened, lone] = ["moved", "reverted", "reopened", "lone"].map((title) => issue(title));
  issue("follows", moved);
  issue("waits", reverted);
  const night = async () => {
    const clone = new Repo(scratch(), repo.env);
    clone.git("clone", "-c", "user.name=runner", "-c", "user.email=runner@example.com", origin.dir, ".");
    const source = ["--from", "github:acme/app", "--label", "agent"];
    const agent = ["--exec", `${WORK}; echo $$ >> "$COPPICE_TASK_TITLE.txt"`];
    return summaryOf(await clone.start("run", "--json", ...source, ...agent, "--pr-per-task").ended);
  };
  const pullFor = ({ title }) => github.pulls.all.find((pull) => pull.title === title);
  const labelsOf = ({ labels }) => labels.map(({ name }) => name).join(" ");

  expect(await night()).toMatchObject({ status: 0 });
  lone.labels = ["agent", "coppice:blocked"].map((name) => github.label(name));
  for (const each of [moved, reverted, reopened, lone]) github.pulls.merge(pullFor(each));
  repo.git("pull", "origin", "main");
  repo.git("revert", "--no-edit", pullFor(reverted).mergeCommit.oid);
  repo.git("mv", "moved.txt", "elsewhere.txt");
  repo.write("reverted.txt", "Something else\n");
  repo.commit();
  origin.git("fetch", repo.dir, "main:main");
  github.edit(moved, { labels: moved.labels.filter(({ name }) => name !== "agent") });
  github.edit(reopened, { state: "OPEN", stateReason: "REOPENED" });

  expect(await night()).toMatchObject({ landed: [] });
  expect(ran().slice(4).sort()).toEqual(["follows", "reopened"]);
  expect([moved, reverted, reopened, lone].map((each) => [each.state, labelsOf(each)])).toEqual([
    ["CLOSED", ""],
    ["OPEN", "agent coppice:blocked"],
    ["OPEN", "agent coppice:review"],
    ["CLOSED", "agent"],
  ]);
  const commit = pullFor(lone).mergeCommit.oid;
  expect(lone.comments.map(({ body }) => body)).toEqual([expect.stringMatching(`Merged into main[^]*${commit}`)]);
});
