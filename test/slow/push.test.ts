import { appendFileSync, existsSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { Repo, scratch } from "../support/repo.ts";
import { gate, landedIds, runJson, runProject, summaryOf, WRITE, writeTasks } from "../support/run.ts";
import { addProject, hostedBacklog, pushToGitHub, refs, WORK } from "../support/trackers/backlogs.ts";
import { FakeGitHub } from "../support/trackers/fake-github.ts";

const COUNTED = `echo $COPPICE_TASK_ID >> "$OUT/turns"; ${WRITE}`;

/** Clones of one bare repository, which has these tasks. */
function team(tasks, size, settings = {}) {
  const { repo, out } = runProject({ verify: "true", poll: "300ms", ...settings });
  writeTasks(repo, tasks);
  repo.commit();
  const remote = new Repo(scratch());
  remote.git("clone", "--bare", repo.dir, ".");
  const clones = Array.from({ length: size }, (_, index) => {
    const clone = new Repo(scratch(), { ...repo.env, XDG_CACHE_HOME: scratch() });
    clone.git("clone", "-c", `user.name=mate-${index}`, "-c", "user.email=mate@example.com", remote.dir, ".");
    return clone;
  });
  return { remote, clones, out, turns: () => out.read("turns").trim().split("\n") };
}

test("three clones push one backlog while they are killed, one for good, and each task lands once", async () => {
  const tasks = { a: {}, b: {}, c: {}, d: { dependsOn: ["a"] }, e: { dependsOn: ["a", "b"] }, f: { dependsOn: ["e"] } };
  const { remote, clones, out } = team(tasks, 3, { lease: "4s" });
  // Each clone's run is killed by its own git, as a push is about to be made or has just been taken.
  const [lives] = fc.sample(
    fc.array(fc.array(fc.noBias(fc.integer({ min: 1, max: 7 })), { minLength: 2, maxLength: 2 }), {
      minLength: 3,
      maxLength: 3,
    }),
    1,
  );
  const countDown =
    '#!/bin/sh\n[ -e "$LIFE" ] || exit 0\nread pid left < "$LIFE"; echo $pid $((left - 1)) > "$LIFE"\n[ $left != 1 ] || kill -9 $pid\nexit 0\n';
  for (const hook of ["pre-receive", "post-receive"]) remote.write(`hooks/${hook}`, countDown, { mode: 0o755 });

  const endings = await Promise.all(
    clones.map(async (clone, index) => {
      const signals = [];
      for (const [life, steps] of [...lives[index], ...(index > 0 ? [0] : [])].entries()) {
        clone.env.LIFE = out.path(`life-${index}-${life}`);
        const { child, ended } = clone.start("run", "--push", "-j", "2", "--exec", COUNTED);
        appendFileSync(clone.env.LIFE, `${child.pid} ${steps}\n`);
        const { signal, status, stderr } = await ended;
        expect(signal ?? status, stderr).toBeOneOf(["SIGKILL", 0]);
        signals.push(signal);
      }
      return signals;
    }),
  );

  const landed = landedIds(remote);
  expect(landed.toSorted()).toEqual(Object.keys(tasks));
  for (const [id, { dependsOn = [] }] of Object.entries(tasks))
    for (const blocker of dependsOn) expect(landed.indexOf(blocker)).toBeLessThan(landed.indexOf(id));
  expect(endings.flat().filter(Boolean).length).toBeGreaterThanOrEqual(3);
}, 180_000);

test("a live claim is renewed and waited for, a failed task is not paid for twice, and nothing of the user's moves", async () => {
  const { remote, clones, turns } = team({ slow: {}, bad: {}, next: { dependsOn: ["slow"] } }, 2, {
    retries: 0,
    lease: "3s",
  });
  const [one, two] = clones;
  one.write("private.txt", "Not pushed\n");
  const unpushed = one.commit();
  const turn = gate();
  const agent = `${COUNTED}; case $COPPICE_TASK_ID in slow) ${turn.wait};; bad) exit 1;; esac`;
  const first = one.start("run", "--json", "--push", "-j", "2", "--exec", agent, "slow", "bad");
  const goOn = await turn.reached();
  await first.printed(/out of attempts/);
  const second = two.start("run", "--json", "--push", "--exec", agent);
  await second.printed(/Landing on main on origin/);
  // Four renewals outlast the lease.
  const changes = () => Number(remote.git("rev-list", "--count", "refs/coppice/claims"));
  const before = changes();
  await expect.poll(changes, { timeout: 60_000, interval: 250 }).toBeGreaterThan(before + 4);
  // Someone pushes meanwhile, so the work is checked on top of that.
  two.write("theirs.txt", "Theirs\n");
  two.commit();
  two.git("push");
  await goOn();

  const [ours, theirs] = [summaryOf(await first.ended), summaryOf(await second.ended)];
  expect([landedIds(remote), turns().toSorted()]).toEqual([
    ["slow", "next"],
    ["bad", "next", "slow"],
  ]);
  expect(theirs.unfinished).toMatchObject([
    { id: "bad", reason: expect.stringContaining("mate-0, in whose clone it is failed") },
  ]);
  expect(ours.stderr).toMatch("without the 1 commit that you have besides");
  expect([one.git("rev-parse", "main"), existsSync(one.path("slow.txt"))]).toEqual([unpushed, false]);
  expect(remote.git("ls-tree", "--name-only", "main").split("\n")).toEqual([
    ".coppice",
    "README.md",
    "next.txt",
    "slow.txt",
    "theirs.txt",
  ]);
  expect(one.json("show", "slow")).toMatchObject({ status: "done", absent: { reason: "unpulled" } });

  // By name it is taken over, and work that waited for a person is pushed when they accept it.
  runJson(two, "bad", "--push", "--review=human", "--exec", WRITE);
  two.json("accept", "bad");
  expect(landedIds(remote).at(-1)).toBe("bad");
  two.json("undo", "bad", "-m", "Not yet");
  expect(remote.git("log", "-1", "--format=%s", "main")).toBe('Revert "bad"');
});

test("clones that push one GitHub tree reopen a dead clone's issue, and each sees the plan to its end", async () => {
  const backlog = await hostedBacklog(new FakeGitHub(), { lease: "2s", poll: "1h" });
  const { store, repo, ran } = backlog;
  repo.commit();
  const { origin } = await pushToGitHub(backlog, store);
  origin.write("hooks/update", "#!/bin/sh\n");
  const [root, first] = addProject(store, "first");
  const second = store.add({ title: "second", parent: root, after: [first] });
  const start = (agent) => {
    const clone = new Repo(scratch(), repo.env);
    clone.git("clone", "-c", "user.name=mate", "-c", "user.email=mate@example.com", origin.dir, ".");
    return clone.start("run", "--json", "--push", "--from", root.ref, "--exec", agent);
  };
  const turn = gate();
  const doomed = start(turn.wait);
  await turn.reached();
  doomed.child.kill("SIGKILL");

  const endings = await Promise.all([start(WORK).ended, start(WORK).ended]);

  expect(endings.map(summaryOf)).toMatchObject([{ status: 0 }, { status: 0 }]);
  expect([landedIds(origin), ran()]).toEqual([refs(first, second), ["first", "second"]]);
});
