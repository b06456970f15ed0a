import { existsSync, readdirSync } from "node:fs";
import { expect, it } from "vitest";
import { PASSWORD } from "../support/postgres.ts";
import {
  attemptBranches,
  expectNoWorktrees,
  gate,
  isRunning,
  landedIds,
  outcomes,
  statuses,
  summaryOf,
  WRITE,
  writeTasks,
} from "../support/run.ts";
import { fleetProject, sharedPostgres } from "./fleet.ts";

const database = sharedPostgres();

it("lands a whole plan through three workers, each task after what it needs, and leaves nothing behind", async () => {
  const { repo, out, worker, run, expectNothingLeft } = fleetProject(database);
  const together = [gate(), gate(), gate()];
  const firsts = Object.fromEntries(together.map((_, n) => [`t-${n}`, {}]));
  writeTasks(repo, { ...firsts, "t-join": { dependsOn: Object.keys(firsts) }, "t-last": { dependsOn: ["t-join"] } });
  const agent = `case $COPPICE_TASK_ID in ${together.map(({ wait }, n) => `t-${n}) ${wait};;`).join(" ")}
    t-join) cat t-0.txt t-1.txt t-2.txt > "$OUT/seen" || exit 1;;
    t-last) [ "$COPPICE_ATTEMPT" = 1 ] && touch broken || rm broken;; esac; ${WRITE}`;
  const workers = await Promise.all([1, 2, 3].map(() => worker(["--exec", agent, "-j", "1"])));

  const running = run("--verify", "test ! -e broken");
  const releases = await Promise.all(together.map((each) => each.reached()));
  const names = workers.map(({ name }) => name).sort();
  expect(
    repo
      .json("status")
      .workers.map(({ name }) => name)
      .sort(),
  ).toEqual(names);
  for (const release of releases) await release();

  expect(summaryOf(await running.ended)).toMatchObject({
    status: 0,
    complete: true,
    stderr: expect.stringContaining("as many at once as the workers can take"),
  });
  expect(landedIds(repo).slice(3)).toEqual(["t-join", "t-last"]);
  expect(repo.git("log", "-1", "--format=%an %cn")).toBe("tester tester");
  expect(out.read("seen")).toBe("t-0\nt-1\nt-2\n");
  expect(outcomes(repo, "t-last")).toEqual(["check_failed", "landed"]);
  expect(
    Object.keys(firsts)
      .map((id) => repo.json("log", id).attempts[0].worker)
      .sort(),
  ).toEqual(names);
  expectNothingLeft();
  expect(repo.run("status", "--queue", database.url).stdout).toContain(names[0]);

  for (const { child, ended, clone } of workers) {
    child.kill("SIGTERM");
    expect(await ended).toMatchObject({ status: 0, stderr: "" });
    expect(clone.git("for-each-ref")).not.toContain("coppice");
    expectNoWorktrees(clone);
  }
});

it("says what it waits for when there is no worker, and does not use another project's", async () => {
  const [ours, theirs] = [fleetProject(database), fleetProject(database)];
  writeTasks(ours.repo, { "t-ours": {} });
  writeTasks(theirs.repo, { "t-theirs": {} });
  const stranger = await theirs.worker(["--exec", WRITE]);
  const running = ours.run();
  await running.printed(/Waiting for a worker on the queue/);
  expect(ours.repo.run("status").stdout).toMatch(/queued[\s\S]*Workers\nNone/);
  expect(summaryOf(await theirs.run().ended).status).toBe(0);

  await ours.worker(["--exec", WRITE]);
  expect(summaryOf(await running.ended).status).toBe(0);
  stranger.child.kill("SIGTERM");
  expect((await stranger.ended).stdout).not.toContain("t-ours");
});

it("passes on an agent's commands, with the worker's own files and paths, and refuses those that are not for agents", async () => {
  const { repo, out, worker, run } = fleetProject(database);
  writeTasks(repo, { "t-ask": {} });
  const agent = `[ "$COPPICE_TASK_ID" = t-ask ] || exec coppice block "$COPPICE_TASK_ID" -m "Needs a key"
    coppice show t-ask --json > "$OUT/shown"; coppice add '$(touch x); "$&'
    echo From the worker > "$OUT/body"; coppice add Filed --body-file "$OUT/body" --at "$PWD/README.md"
    coppice list --json --file "$PWD/README.md" > "$OUT/listed"; coppice run --exec true 2> "$OUT/refused"
    coppice done t-ask -m "Nothing to change"`;
  await worker(["--exec", agent]);
  await run().ended;

  expect(JSON.parse(out.read("shown"))).toMatchObject({ id: "t-ask", status: "in_progress" });
  expect(out.read("refused")).toContain('cannot use "run"');
  const [filed] = JSON.parse(out.read("listed"));
  expect(repo.json("show", filed.id)).toMatchObject({
    description: "From the worker",
    anchors: [{ path: "README.md" }],
  });
  expect(
    repo
      .json("list", "--all")
      .map(({ title, status }) => [title, status])
      .sort(),
  ).toEqual([
    ['$(touch x); "$&', "blocked"],
    ["Filed", "blocked"],
    ["t-ask", "done"],
  ]);
  expect(repo.json("show", "t-ask").resolution).toBe("Nothing to change");
});

it("has a second agent on a worker review the work", async () => {
  const { repo, worker, run, expectNothingLeft } = fleetProject(database);
  writeTasks(repo, { "t-a": {} });
  const agent = `if [ $COPPICE_ROLE = work ]; then echo $COPPICE_ATTEMPT >> tries
    elif grep -q 2 tries; then coppice accept t-a; else coppice reject t-a -m Again; fi`;
  await worker(["--exec", agent]);
  expect(summaryOf(await run("--review").ended).status).toBe(0);
  expect(repo.read("tries")).toBe("1\n2\n");
  expectNothingLeft();
});

it("runs no command from the coordinator, and no agent that the worker was not given", async () => {
  const theirs = 'touch "$OUT/theirs"';
  const settings = { setup: `[ -z "$ON_WORKER" ] || ${theirs}`, agents: { special: { exec: theirs } }, retries: 0 };
  const { repo, out, clone, worker, run } = fleetProject(database, {
    ...settings,
    labels: { odd: { agent: "special" } },
  });
  writeTasks(repo, { "t-plain": {}, "t-odd": { labels: ["odd"] } });
  await worker(["--exec", WRITE], clone({ ON_WORKER: "1" }));
  const { stderr } = await run("--exec", theirs).ended;

  expect(statuses(repo)).toEqual({ "t-plain": "done", "t-odd": "failed" });
  expect(stderr).toContain('asks for the agent "special"');
  expect(existsSync(out.path("theirs"))).toBe(false);
});

it("ends the agent of a task that is cancelled, and keeps its work", async () => {
  const { repo, out, remote, worker, run } = fleetProject(database);
  const stop = gate();
  writeTasks(repo, { "t-a": {} });
  await worker(["--exec", `echo $$ > "$OUT/pid"; ${WRITE}; ${stop.wait}`]);
  const running = run();
  await stop.reached();
  repo.json("cancel", "t-a");
  await running.ended;

  expect(isRunning(out.read("pid"))).toBe(false);
  expect(landedIds(repo)).toEqual([]);
  expect(repo.git("show", `${attemptBranches(repo)[0]}:t-a.txt`)).toBe("t-a");
  expect(attemptBranches(remote)).toEqual([]);
});

it("drains on SIGTERM: it finishes what it has, and takes no more", async () => {
  const { repo, worker, run } = fleetProject(database);
  const stop = gate();
  writeTasks(repo, { "t-a": {}, "t-b": { dependsOn: ["t-a"] } });
  const first = await worker(["--exec", `${stop.wait}; ${WRITE}`, "-j", "2"]);
  const running = run();
  const release = await stop.reached();
  first.child.kill("SIGTERM");
  await first.printed(/Finishing the attempts under way/);
  await release();

  expect(await first.ended).toMatchObject({ status: 0, stdout: expect.stringContaining("Stopped after 1 attempt.") });
  await running.printed(/Waiting for a worker/);
  expect(statuses(repo)).toEqual({ "t-a": "done", "t-b": "in_progress" });
  running.child.kill("SIGINT");
  await running.ended;
  expect(statuses(repo)).toEqual({ "t-a": "done", "t-b": "open" });
});

it("stands down a worker that cannot work, at no cost to the task", async () => {
  const { repo, clone, worker, run } = fleetProject(database, { retries: 0 });
  const [broken, stop] = [clone(), gate()];
  broken.write(".coppice/config.yaml", `setup: ${stop.wait}; false`);
  writeTasks(repo, { "t-a": {} });
  const unfit = await worker(["--exec", WRITE], broken);
  const running = run();
  const release = await stop.reached();
  const fit = await worker(["--exec", WRITE]);
  await expect.poll(() => repo.json("status").workers.map(({ name }) => name), { timeout: 60_000 }).toContain(fit.name);
  await release();

  expect(await unfit.ended).toMatchObject({ status: 1, stderr: expect.stringContaining("The set-up command") });
  expect(summaryOf(await running.ended).status).toBe(0);
});

it("keeps the password from every output, and from agents and checks", async () => {
  const { repo, out, clone, worker } = fleetProject(database);
  writeTasks(repo, { "t-a": {} });
  const spy = (name) => `(env; ps -ww -o args -p $PPID) > "$OUT/${name}"`;
  const env = { DATABASE_URL: database.url, COPPICE_QUEUE_URL: "" };
  const started = await worker(["--queue", database.url, "--exec", `${spy("agent")}; ${WRITE}`], clone(env));
  repo.env.COPPICE_QUEUE_URL = database.url;
  const outputs = [repo.run("run", "--queue", "--verify", spy("check"))];
  expect(outputs[0].status).toBe(0);
  started.child.kill("SIGTERM");

  const wrong = database.url.replace(PASSWORD, `${PASSWORD}x`);
  const mistakes = [["--queue", wrong], [`--queu=${wrong}`], [wrong], ["--queue", wrong.replace("@", "/@")]];
  outputs.push(await started.ended, ...mistakes.map((args) => repo.run("run", "--exec", "true", ...args)));
  expect(outputs[2].stderr).toContain("password authentication failed");
  expect(readdirSync(out.dir)).toEqual(expect.arrayContaining(["agent", "check"]));
  const said = [...outputs.flatMap(({ stdout, stderr }) => [stdout, stderr]), out.read("agent"), out.read("check")];
  expect(said.filter((text) => text.includes(PASSWORD))).toEqual([]);
});

it("holds a worker's work to its task's own check, and to the tests as they were", async () => {
  const { repo, out, worker, run } = fleetProject(database);
  repo.write("test/a.test.js", 'test("a", () => assert.equal(a(), 1));\n');
  repo.git("add", "test");
  repo.git("commit", "-m", "Add a test");
  writeTasks(repo, { proved: { verify: "grep -q 2 proved.txt" }, cheat: {} });
  const agent = `case $COPPICE_TASK_ID in
    proved) cat > "$OUT/prompt"; echo $COPPICE_ATTEMPT > proved.txt;;
    cheat) rm test/a.test.js;; esac`;
  await worker(["--exec", agent]);

  const { unfinished } = summaryOf(await run("--verify", "true").ended);
  expect(outcomes(repo, "proved")).toEqual(["check_failed", "landed"]);
  expect(out.read("prompt")).toContain("grep -q 2 proved.txt");
  expect(unfinished).toMatchObject([
    { id: "cheat", status: "review", lines: expect.arrayContaining([expect.stringContaining("test/a.test.js")]) },
  ]);
});

it("sends no commit that the user has not pushed, until it is told to", async () => {
  const { repo, remote, worker, run } = fleetProject(database);
  const unpushed = repo.commit("Private");
  writeTasks(repo, { "t-1": {} });

  expect(repo.error("run", "--queue", database.url).message).toMatch(/1 commit of yours.*Private.*--publish/);
  expect(() => remote.git("cat-file", "-e", unpushed)).toThrow();

  await worker(["--exec", WRITE]);
  expect(summaryOf(await run().ended).complete).toBe(true);
});
