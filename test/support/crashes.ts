import { rmSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect } from "vitest";
import { NEXT_STATES } from "../../src/model/attempt-state.ts";
import { expectNothingLeft, filesOn, storedAttempts } from "./attempts.ts";
import { Repo } from "./repo.ts";
import { isRunning, landedIds, pidsIn, runJson, type runProject, statuses, writeTasks } from "./run.ts";

const STATES = Object.keys(NEXT_STATES);

/** About how many steps an attempt takes in each state. With more, it is killed as it leaves. */
const STEPS = { queued: 16, working: 18, reviewing: 24, checking: 48 };

/** It leaves a process behind, and a line that no later attempt may lose. */
const AGENT = `sleep 600 & echo $! >> "$OUT/pids"; id=$COPPICE_TASK_ID
  echo $COPPICE_ATTEMPT >> $id.txt; echo $COPPICE_ATTEMPT >> "$OUT/$id.txt"`;

/** Each state has a task named after it. Each run also carries on with what the ones before it left. */
function crashIn(repo, state: string, steps: number) {
  const crash = (at: string, after: number, ...flags: string[]) => {
    const doomed = new Repo(repo.dir, {
      ...repo.env,
      NODE_OPTIONS: `--require ${JSON.stringify(join(import.meta.dirname, "crash-in-state.cjs"))}`,
      CRASH: JSON.stringify({ task: state, state: at, steps: after }),
    });
    const { signal, stderr } = doomed.run("run", "--exec", AGENT, "-j", "2", ...flags);
    const reached = storedAttempts(repo, state).findLast(({ role }) => role === "work")?.state.name;
    expect({ signal, reached }, `after ${after} steps: ${stderr}`).toEqual({ signal: "SIGKILL", reached: at });
  };
  writeTasks(repo, { [state]: {} });
  if (state === "parked") crash("checking", 0);
  if (state === "held") repo.write("held.txt", "In the way\n");
  const review = { reviewing: ["--review=agent"], awaiting: ["--review=human"] }[state] ?? [];
  crash(state, steps, ...review);
  if (state === "held") rmSync(repo.path("held.txt"));
}

/** Kills a run in each state of an attempt, in an order and at moments that the seed decides. */
export function expectCrashesToLoseNothing(makeProject: typeof runProject, setup: string | undefined) {
  const { repo, out } = makeProject({
    setup,
    verify: "true",
    retries: 0,
    agents: { judge: { exec: "coppice accept $COPPICE_TASK_ID" } },
    reviewer: { agent: "judge" },
  });
  const crashes = fc.record({
    order: fc.shuffledSubarray(STATES, { minLength: STATES.length }),
    steps: fc.tuple(...STATES.map((state) => fc.noBias(fc.nat(STEPS[state] ?? 6)))),
  });
  const { order, steps } = fc.sample(crashes, 2)[setup ? 1 : 0];
  for (const state of order) crashIn(repo, state, steps[STATES.indexOf(state)]);

  // Work whose review was cut short waits for a person in a run that has no reviewer.
  const { unfinished } = runJson(repo, "--exec", AGENT);
  expect(unfinished.map(({ id }) => id)).toContain("awaiting");
  repo.json("accept", ...unfinished.map(({ id }) => id));

  expect(statuses(repo)).toEqual(Object.fromEntries(STATES.map((id) => [id, "done"])));
  expect(landedIds(repo).toSorted()).toEqual(STATES.toSorted());
  expect(filesOn(repo)).toEqual(["README.md", ...STATES.map((id) => `${id}.txt`).toSorted()]);
  for (const id of STATES)
    expect(pidsIn(repo.path(`${id}.txt`))).toEqual(expect.arrayContaining(pidsIn(out.path(`${id}.txt`))));
  expect(repo.git("status", "--porcelain")).toBe("?? .coppice/");
  expect(pidsIn(out.path("pids")).filter(isRunning)).toEqual([]);
  expectNothingLeft(repo);
}
