import { performance } from "node:perf_hooks";
import { afterEach, expect, test, vi } from "vitest";
import { LiveGraph } from "./live-graph.ts";

const clock = vi.hoisted(() => ({ busy: 0, rested: 0 }));
vi.mock("node:timers/promises", () => ({ setTimeout: async (ms) => (clock.rested += ms) }));
afterEach(() => vi.restoreAllMocks());

/** Reads a tracker once for each cost, on a clock that only reading and resting move. */
async function timeSpentOn(costs) {
  Object.assign(clock, { busy: 0, rested: 0 });
  vi.spyOn(performance, "now").mockImplementation(() => clock.busy + clock.rested);
  vi.spyOn(performance, "eventLoopUtilization").mockImplementation((since) => ({
    active: clock.busy - (since?.active ?? 0),
  }));
  const graph = new LiveGraph(
    async () => {
      clock.busy += costs.shift();
      return { root: null, tasks: [], relations: [] };
    },
    () => {},
  );
  while (costs.length > 0) await graph.fresh();
  return clock;
}

test("a costly first reading does not hold up those that follow", async () => {
  expect(await timeSpentOn([200, 1, 1, 1])).toEqual({ busy: 203, rested: 0 });
});

test.each([[[200, 200]], [[400, 1]]])("readings that keep costing %j ms take a fifth of the time", async (costs) => {
  const { busy, rested } = await timeSpentOn(Array(100).fill(costs).flat());
  expect(busy / (busy + rested)).toBeCloseTo(0.2, 2);
});
