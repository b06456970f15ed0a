import { expect, it } from "vitest";
import {
  attemptBranches,
  expectNoWorktrees,
  gate,
  isRunning,
  landedIds,
  outcomes,
  summaryOf,
  WRITE,
  writeTasks,
} from "../support/run.ts";
import { fleetProject, sharedPostgres } from "./fleet.ts";

const database = sharedPostgres();

it("takes over from a killed worker and a frozen one, and refuses the frozen one's late result", async () => {
  const { repo, out, worker, run, expectNothingLeft } = fleetProject(database, { retries: 0 });
  const gates = [gate(), gate(), gate()];
  writeTasks(repo, { "t-a": {}, "t-b": {} });
  const doomed = (name, { wait }) => worker(["-j", "1", "--exec", `echo $$ > "$OUT/${name}"; touch ${name}; ${wait}`]);
  const [killed, frozen] = await Promise.all([doomed("killed", gates[0]), doomed("frozen", gates[1])]);
  const running = run("-j", "2", "--watch");
  const [, releaseFrozen] = await Promise.all([gates[0].reached(), gates[1].reached()]);
  killed.child.kill("SIGKILL");
  frozen.child.kill("SIGSTOP");
  await releaseFrozen();

  await worker(["--exec", WRITE]);
  await running.printed(/Waiting for new tasks/);
  frozen.child.kill("SIGCONT");
  await running.printed(/A late result from the worker \S+ was refused/);
  running.child.kill("SIGINT");
  await running.ended;

  expect(landedIds(repo).sort()).toEqual(["t-a", "t-b"]);
  expect(repo.git("ls-files")).toBe("README.md\nt-a.txt\nt-b.txt");
  for (const id of ["t-a", "t-b"]) expect(outcomes(repo, id)).toEqual(["interrupted", "landed"]);
  expectNothingLeft();
  expect(frozen.clone.git("ls-tree", "--name-only", attemptBranches(frozen.clone)[0])).toContain("frozen");

  expect(isRunning(out.read("killed"))).toBe(false);
  await worker(["--exec", WRITE], killed.clone);
  expect(killed.clone.git("ls-tree", "--name-only", attemptBranches(killed.clone)[0])).toContain("killed");
  expect(killed.clone.git("worktree", "list").split("\n")).toHaveLength(1);
});

it("loses nothing with a killed coordinator: neither work that was finished meanwhile, nor work under way", async () => {
  const { repo, out, worker, run, expectNothingLeft } = fleetProject(database, { retries: 0 });
  const [finishing, staying] = [gate(), gate()];
  writeTasks(repo, { "t-early": {}, "t-finish": { dependsOn: ["t-early"] }, "t-stay": { dependsOn: ["t-early"] } });
  const agent = `echo $COPPICE_ATTEMPT >> $COPPICE_TASK_ID.txt; case $COPPICE_TASK_ID-$COPPICE_ATTEMPT in
    t-finish-1) ${finishing.wait}; echo Said to nobody;; t-stay-1) echo $$ > "$OUT/pid"; ${staying.wait};; esac`;
  const started = await worker(["--exec", agent, "-j", "2"]);
  const first = run("-j", "2");
  const [finish] = await Promise.all([finishing.reached(), staying.reached()]);
  first.child.kill("SIGKILL");
  await first.ended;
  await finish();
  await started.printed(/t-finish {2}finished/);

  expect(summaryOf(await run().ended).status).toBe(0);
  expect(landedIds(repo).sort()).toEqual(["t-early", "t-finish", "t-stay"]);
  expect(["t-early", "t-finish", "t-stay"].map((id) => repo.read(`${id}.txt`))).toEqual(["1\n", "1\n2\n", "1\n2\n"]);
  expect(repo.run("log", "t-finish", "--attempt", "1").stdout).toContain("Said to nobody");
  expect(isRunning(out.read("pid"))).toBe(false);
  expectNothingLeft();
});

it("goes on through a crash of the database, with no attempt made twice", async () => {
  const { repo, worker, run, expectNothingLeft } = fleetProject(database);
  const [during, after] = [gate(), gate()];
  writeTasks(repo, { "t-during": {}, "t-after": {}, "t-next": { dependsOn: ["t-during"] } });
  const agent = `case $COPPICE_TASK_ID in t-during) ${during.wait};; t-after) ${after.wait};; esac; ${WRITE}`;
  const started = await worker(["--exec", agent, "-j", "2"]);
  const running = run("-j", "3");
  const [endDuring, endAfter] = await Promise.all([during.reached(), after.reached()]);

  await database.crash();
  await running.printed(/The queue's database failed/);
  await endDuring();
  await started.printed(/t-during {2}finished/);
  await database.start();
  await started.printed(/t-next {2}finished/);
  await endAfter();

  expect(summaryOf(await running.ended).status).toBe(0);
  for (const id of ["t-during", "t-after", "t-next"]) expect(outcomes(repo, id)).toEqual(["landed"]);
  expectNothingLeft();
  started.child.kill("SIGTERM");
  expect((await started.ended).status).toBe(0);
  expectNoWorktrees(started.clone);
});
