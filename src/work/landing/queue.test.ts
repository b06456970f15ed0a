import fc from "fast-check";
import { expect, test } from "vitest";
import { Inspector } from "./inspector.ts";
import { MergeQueue } from "./queue.ts";

/** A commit is the list of the changes in it. A tree fails when it holds all of some poisonous set. */
function queueOver(poisons: number[][], userCommitsAt: number[]) {
  const state = { tip: "", checks: 0, passed: new Set(), visited: [] };
  const fails = (commit) => poisons.some((set) => set.every((change) => commit.split(" ").includes(`${change}`)));
  const signal = new AbortController().signal;
  async function check(commit) {
    if (userCommitsAt.includes(state.checks++)) state.tip += " user";
    if (!fails(commit)) state.passed.add(commit);
    return { passed: !fails(commit), detail: commit };
  }
  const queue = new MergeQueue({
    worktree: { commit: async (parent, work) => ({ commit: `${parent} ${work}`, tree: `${parent} ${work}` }) },
    newInspector: () => new Inspector({ check, verify: "check", flakyRetries: 0, signal }),
    tip: async () => state.tip,
    async advance(from, to) {
      if (state.tip !== from) return "moved";
      state.tip = to;
      state.visited.push(to);
      return "landed";
    },
    signal,
  });
  const land = (change) =>
    queue.land({ work: `${change}`, proofs: [], judges: [], concerns: [], isWanted: async () => true, onChecked() {} });
  return { state, fails, land };
}

const range = (length) => Array.from({ length }, (_, index) => index);

test("the target only moves to what passed, and only work that breaks it is refused", async () => {
  const poisons = fc.array(fc.uniqueArray(fc.nat(11), { minLength: 1, maxLength: 2 }), { maxLength: 4 });
  await fc.assert(
    fc.asyncProperty(poisons, fc.array(fc.nat(8), { maxLength: 3 }), async (sets, userCommitsAt) => {
      const { state, fails, land } = queueOver(sets, userCommitsAt);
      const verdicts = await Promise.all(range(12).map(land));
      expect(state.visited.filter((commit) => !state.passed.has(commit))).toEqual([]);
      for (const [change, { outcome }] of verdicts.entries()) {
        expect(state.tip.split(" ").filter((each) => each === `${change}`)).toHaveLength(outcome === "landed" ? 1 : 0);
        if (outcome !== "landed") expect(fails(`${state.tip} ${change}`)).toBe(true);
      }
    }),
  );
});

test("one culprit among 64 results is found in about two checks for each halving", async () => {
  const { state, land } = queueOver([[40]], []);
  await Promise.all(range(64).map(land));
  expect(state.checks).toBeLessThanOrEqual(15);
});
