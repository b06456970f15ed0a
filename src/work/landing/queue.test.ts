import { setImmediate as turn } from "node:timers/promises";
import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { Inspector } from "./inspector.ts";
import { Lanes } from "./lanes.ts";
import { MergeQueue } from "./queue.ts";

interface World {
  /** A tree fails when it holds all of one of these sets of changes. */
  poisons?: number[][];
  /** The numbers of the checks during which a person commits. */
  userCommitsAt?: number[];
  /** The second of each pair cannot be put on top of the first. */
  conflicts?: number[][];
  /** These changes pass only with their own tests. */
  weakening?: number[];
  /** These change lines of existing tests. By default, those that weaken them. */
  rewriting?: number[];
  lanes?: number;
  /** Checks fail when they run at the same time. */
  shareAPort?: boolean;
  /** Settles when the check of this commit is over. */
  duringCheck?(commit: string): Promise<unknown> | undefined;
}

/** A commit is the list of the changes in it. */
function queueOver({ poisons = [], userCommitsAt = [], conflicts = [], weakening = [], ...world }: World) {
  const state = { tip: "", checks: [], passed: new Set(), visited: [] };
  const holds = (commit, change) => commit.split(" ").includes(`${change}`);
  const fails = (commit) => poisons.some((set) => set.every((change) => holds(commit, change)));
  const signal = new AbortController().signal;
  const lanes = new Lanes(world.lanes ?? 1);

  const check = (commit, _, { isAlone }) =>
    lanes.run(isAlone ? "alone" : "check", async (company) => {
      if (userCommitsAt.includes(state.checks.push(commit) - 1)) state.tip += " user";
      await (world.duringCheck?.(commit) ?? turn());
      const isWeakened = holds(commit, "earlier") && weakening.some((change) => holds(commit, change));
      const passed = !fails(commit) && !isWeakened && (company.wasAlone || !world.shareAPort);
      if (passed) state.passed.add(commit);
      return { passed, detail: commit, wasAlone: company.wasAlone };
    });
  const inspecting = {
    ...{ check, verify: "check", flakyRetries: 0, signal, onClash: () => lanes.narrow() },
    withEarlierJudges: async (_, commit) => `${commit} earlier`,
    rewrites: async (work) => (world.rewriting ?? weakening).includes(Number(work)),
  };
  const queue = new MergeQueue({
    commit: async (parent, work) =>
      conflicts.some(([first, second]) => holds(parent, first) && work === `${second}`)
        ? { outcome: "conflict", detail: "", paths: ["shared"] }
        : { commit: `${parent} ${work}`, tree: `${parent} ${work}`, merged: [] },
    newInspector: () => new Inspector(inspecting),
    lanes: () => lanes.count,
    tip: async () => state.tip,
    async advance(from, to) {
      if (state.tip !== from) return "moved";
      state.tip = to;
      state.visited.push(to);
      return "landed";
    },
    signal,
  });
  const land = (change, more = {}) =>
    queue.land({
      ...{ task: `${change}`, work: `${change}`, paths: [], proofs: [], judges: [], concerns: [] },
      ...{ isWanted: async () => true, onChecked() {}, onFlaky() {}, onStacked() {}, ...more },
    });
  return { state, fails, land, reservations: queue.reservations, queue, lanes };
}

const range = (length) => Array.from({ length }, (_, index) => index);
const outcomeOf = async (landing) => (await landing).outcome;

async function until(isSo) {
  while (!isSo()) await turn();
}

test("the target only moves to what passed, and only work that breaks it is refused", async () => {
  const worlds = fc.record({
    poisons: fc.array(fc.uniqueArray(fc.nat(11), { minLength: 1, maxLength: 2 }), { maxLength: 4 }),
    userCommitsAt: fc.array(fc.nat(8), { maxLength: 3 }),
    lanes: fc.integer({ min: 1, max: 3 }),
    shareAPort: fc.boolean(),
  });
  await fc.assert(
    fc.asyncProperty(worlds, fc.array(fc.nat(8), { minLength: 12, maxLength: 12 }), async (world, arrivals) => {
      const { state, fails, land } = queueOver(world);
      const verdicts = await Promise.all(
        arrivals.map(async (turns, change) => {
          for (const _ of range(turns)) await turn();
          return land(change, { judges: change % 2 ? ["tests"] : [] });
        }),
      );
      expect(state.visited.filter((commit) => !state.passed.has(commit))).toEqual([]);
      for (const [change, { outcome }] of verdicts.entries()) {
        expect(state.tip.split(" ").filter((each) => each === `${change}`)).toHaveLength(outcome === "landed" ? 1 : 0);
        if (outcome !== "landed") expect(fails(`${state.tip} ${change}`)).toBe(true);
      }
    }),
  );
});

test("one culprit among 64 results is found in about two checks for each halving", async () => {
  const { state, land } = queueOver({ poisons: [[40]] });
  await Promise.all(range(64).map((change) => land(change)));
  expect(state.checks.length).toBeLessThanOrEqual(15);
});

test("work that rewrites its tests is suspected first, so the rest of its batch is checked only once more", async () => {
  const { state, land } = queueOver({ weakening: [5] });
  const outcomes = await Promise.all(range(16).map((change) => outcomeOf(land(change, { judges: ["tests"] }))));
  expect(outcomes).toEqual(range(16).map((change) => (change === 5 ? "awaiting" : "landed")));
  expect(state.checks).toHaveLength(5);
});

test.each([
  [[], ["landed", "landed"], " 0 1"],
  [[[0]], ["check_failed", "landed"], " 1"],
])(
  "the next batch is checked meanwhile, and lands only on what it was checked on (%j)",
  async (poisons, outcomes, tip) => {
    const { state, land } = queueOver({
      poisons,
      lanes: 2,
      duringCheck: (commit) => (commit === " 0" ? until(() => state.checks.includes(" 0 1")) : undefined),
    });
    const first = outcomeOf(land(0));
    await until(() => state.checks.length > 0);
    expect(await Promise.all([first, outcomeOf(land(1))])).toEqual(outcomes);
    expect(state.tip).toBe(tip);
    expect(state.passed).toContain(tip);
  },
);

test("a batch whose checks would not all fit waits, and takes what arrives meanwhile", async () => {
  const stacked = new Set();
  const { state, land } = queueOver({
    lanes: 2,
    duringCheck: (commit) => (commit === " 0" ? until(() => stacked.has(2)) : undefined),
  });
  const landings = [];
  for (const [change, judges] of [[], ["tests"], []].entries()) {
    landings.push(land(change, { judges, onStacked: () => stacked.add(change) }));
    await until(() => stacked.has(change));
    await turn();
  }
  await Promise.all(landings);
  expect(state.visited).toEqual([" 0", " 0 1 2"]);
});

test("work that a longer chain waits on joins a check that has just begun, until that has cost too much", async () => {
  vi.useFakeTimers({ toFake: ["performance"] });
  onTestFinished(() => void vi.useRealTimers());
  let isOpen = false;
  const { state, land, queue } = queueOver({
    duringCheck: (commit) =>
      commit === " 0"
        ? Promise.resolve(vi.advanceTimersByTime(1000))
        : until(() => isOpen || (commit === " 0 1" && stacked.has(2))),
  });
  const stacked = new Set();
  const arrive = (change) => land(change, { onStacked: () => stacked.add(change) });
  queue.urgencyOf = Number;
  await arrive(0);
  const landings = [arrive(1)];
  await until(() => state.checks.length === 2);
  expect(queue.forecast).toEqual({ tasks: ["1"], inMs: 1000 });
  vi.advanceTimersByTime(400);
  landings.push(arrive(2));
  await until(() => state.checks.length === 3);
  vi.advanceTimersByTime(400);
  landings.push(arrive(3));
  await until(() => stacked.has(3));
  isOpen = true;
  await Promise.all(landings);
  expect(state.visited).toEqual([" 0", " 0 1 2", " 0 1 2 3"]);
});

test.each([
  ["lets work that others depend on land first", [1, 2], [1, 2, 0]],
  ["is tried before work that nothing depends on", [], [0, 1, 2]],
  ["is passed by only so many batches", range(9), [1, 2, 3, 4, 5, 0, 6]],
])("a suspect %s", async (_, urgent, order) => {
  const outcomes = [];
  const landings = [];
  const arrive = (change) => landings.push(land(change, { judges: ["tests"] }).then(() => outcomes.push(change)));
  const { land, queue } = queueOver({
    weakening: [0],
    // Each arrives while the one before it is checked.
    duringCheck(commit) {
      if (commit === ` ${range(landings.length).slice(1).join(" ")}` && landings.length < order.length)
        arrive(landings.length);
      return undefined;
    },
  });
  queue.urgencyOf = (task) => Number(urgent.includes(Number(task)));
  for (const change of [0, 1]) arrive(change);
  await until(() => outcomes.length === order.length);
  expect(outcomes).toEqual(order);
});

test("of all who rewrite or add tests, exactly those that fail the earlier ones wait for a person", async () => {
  const changes = fc.subarray(range(10));
  const worlds = fc.record({ weakening: changes, rewriting: changes, lanes: fc.integer({ min: 1, max: 3 }) });
  const arrivals = fc.array(fc.nat(8), { minLength: 10, maxLength: 10 });
  await fc.assert(
    fc.asyncProperty(worlds, changes, arrivals, async (world, urgent, arrivals) => {
      const { land, queue } = queueOver(world);
      queue.urgencyOf = (task) => Number(urgent.includes(Number(task)));
      const outcomes = await Promise.all(
        arrivals.map(async (turns, change) => {
          for (const _ of range(turns)) await turn();
          return outcomeOf(land(change, { judges: ["tests"] }));
        }),
      );
      expect(outcomes).toEqual(range(10).map((change) => (world.weakening.includes(change) ? "awaiting" : "landed")));
    }),
  );
});

test("checks that get in each other's way fail nobody, and take turns from then on", async () => {
  const { land, lanes } = queueOver({ lanes: 2, shareAPort: true });
  expect(await outcomeOf(land(0, { judges: ["tests"] }))).toBe("landed");
  expect(lanes.count).toBe(1);
});

test("a lane that gets no more done is given up", () => {
  const lanes = new Lanes(4);
  for (const [checks, ms] of [
    [1, 1000],
    [2, 1200],
    [3, 1800],
  ])
    for (const _ of range(5)) lanes.record({ checks }, ms);
  expect(lanes.count).toBe(2);
});

test("a conflict with work that then fails its check is no conflict", async () => {
  const { land } = queueOver({ poisons: [[0]], conflicts: [[0, 1]] });
  const outcomes = await Promise.all(range(2).map((change) => outcomeOf(land(change, { paths: ["shared"] }))));
  expect(outcomes).toEqual(["check_failed", "landed"]);
});

test("a task that lost is next to land on those files, while other files go on", async () => {
  const { state, land } = queueOver({ conflicts: [[0, 1]] });
  const shared = { paths: ["shared"] };
  const [, lost, held, other] = [land(0, shared), land(1, shared), land(2, shared), land(3)];
  expect(await Promise.all([lost, other].map(outcomeOf))).toEqual(["conflict", "landed"]);
  await Promise.all([land(4, { ...shared, task: "1" }), held]);
  expect(state.tip).toBe(" 0 3 4 2");
});

test("nobody waits for a task that is not coming", async () => {
  const { land, reservations } = queueOver({ conflicts: [[0, 1]] });
  const [, lost, held] = range(3).map((change) => land(change, { paths: ["shared"] }));
  await lost;
  reservations.expect(() => false);
  expect(await outcomeOf(held)).toBe("landed");
});
