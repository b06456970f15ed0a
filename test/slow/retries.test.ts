import { expect, test } from "vitest";
import { outcomes, runJson, runProject, statuses, writeTasks } from "../support/run.ts";

test("a task loses ten races at no cost in retries, and no more", () => {
  const { repo } = runProject({ retries: 0 });
  writeTasks(repo, { a: {} });
  const person = `cd ${repo.dir} && echo "person $COPPICE_ATTEMPT" > README.md && git commit -qm Meanwhile README.md`;
  runJson(repo, "--exec", `echo agent > README.md; ${person}`);
  expect(outcomes(repo, "a")).toEqual(Array(11).fill("conflict"));
  expect(statuses(repo)).toEqual({ a: "failed" });
});
