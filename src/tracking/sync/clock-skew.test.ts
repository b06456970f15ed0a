import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { withRemote } from "../../../test/support/clones.ts";
import { openIn, refusal } from "../../../test/support/workspace.ts";
import { CoppiceError } from "../../model/errors.ts";
import { commitFiles } from "../../platform/git/plumbing.ts";
import { readRecords } from "../../platform/store/records.ts";
import { writeData } from "../../platform/store/state.ts";
import { claimTask } from "../tasks/claim.ts";
import { addNote } from "../tasks/edit.ts";
import { transition } from "../tasks/lifecycle.ts";
import { receive } from "./receive.ts";
import { STATE_REF } from "./state-branch.ts";
import { syncState } from "./sync.ts";

const MINUTE = 60_000;
const DAY = 24 * 60 * MINUTE;
const LEASE = { leaseMs: 30 * MINUTE };

/** `on` sets the time to that of a clone's own clock, and gives the clone. */
function clocks() {
  let now = Date.now();
  onTestFinished(() => void vi.useRealTimers());
  return {
    on: (clone) => {
      vi.setSystemTime(now + (clone.skew ?? 0));
      return clone;
    },
    pass: (minutes) => {
      now += minutes * MINUTE;
    },
  };
}

async function skewedPair(skew) {
  const { first, clone } = await withRemote();
  const id = first.add("Task");
  const second = { ...(await clone()), skew };
  const { on, pass } = clocks();
  const sync = (each) => syncState(on(each).workspace);
  /** Syncs both, and gives what they then agree on. */
  const settle = async () => {
    for (const each of [first, second, first]) await sync(each);
    for (const each of [second, first]) expect(await sync(each)).toMatchObject({ received: 0, sent: 0 });
    const [ours, theirs] = [first, second].map((each) => {
      const { status, assignee, history, data } = on(each).show(id);
      return { status, assignee, data, events: history.map(({ event }) => event).sort() };
    });
    expect(ours).toEqual(theirs);
    return ours;
  };
  return { first, second, id, on, pass, sync, settle };
}

test.each([DAY, -DAY])("with a clock %i ms out, a claim holds while it is renewed, and then ends", async (skew) => {
  const { first, second, id, on, pass, settle } = await skewedPair(skew);
  for (let renewals = 0; renewals < 2; renewals++) {
    claimTask(on(first).workspace, id, LEASE);
    expect(await settle()).toMatchObject({ status: "in_progress", assignee: "first", events: ["claim", "create"] });
    pass(29);
    expect(refusal(() => claimTask(on(second).workspace, id)).code).toBe("held");
  }
  pass(2);
  expect(on(second).show(id).status).toBe("open");
  expect(await settle()).toMatchObject({ status: "open", assignee: null });
});

test.each([DAY, -DAY])("with a clock %i ms out, the holder can renew from either clone", async (skew) => {
  const { first, second, id, on, pass, settle } = await skewedPair(skew);
  for (const each of [first, second, first]) {
    claimTask(on(each).as("first"), id, LEASE);
    expect(await settle()).toMatchObject({ status: "in_progress", events: ["claim", "create"] });
    pass(20);
  }
});

test("a data key that was changed knowingly beats the value from a fast clock", async () => {
  const { first, second, id, on, settle } = await skewedPair(DAY);
  writeData(on(second).workspace.db, id, { key: "old" });
  await settle();
  writeData(on(first).workspace.db, id, { key: "new" });
  expect((await settle()).data).toEqual({ key: "new" });
});

test("a branch that does not say how long its leases have left is read whole", async () => {
  const { first, second, id, on, pass, sync, settle } = await skewedPair(DAY);
  const at = Date.now();
  const state = {
    status: "in_progress",
    assignee: "ada",
    leaseUntil: at + 30 * MINUTE,
    resolution: null,
    updatedAt: at,
  };
  const claim = { uid: "e-1", at, actor: "ada", event: "claim", from: "open", to: "in_progress", message: null };
  const record = { id, state, events: [claim], data: [{ key: "key", value: "kept", at }] };
  const files = new Map(Object.entries({ version: "1\n", "tasks/00.jsonl": `${JSON.stringify(record)}\n` }));
  commitFiles(first.repo.dir, { ref: STATE_REF, parent: undefined, message: "State", files });
  first.repo.git("push", "origin", STATE_REF);

  await sync(first);
  expect(Date.parse(on(first).show(id).leaseUntil)).toBe(state.leaseUntil);
  expect(await settle()).toMatchObject({ status: "in_progress", assignee: "ada", data: { key: "kept" } });
  pass(31);
  expect(on(second).show(id).status).toBe("open");
});

test("clones end the same whatever their clocks say", async () => {
  const clones = await Promise.all(
    [0, DAY, -DAY].map(async (skew, index) => ({ ...(await openIn(undefined, `clone-${index}`)), skew })),
  );
  for (const { workspace } of clones) workspace.db.exec("PRAGMA synchronous = OFF");
  const { on, pass } = clocks();
  const pull = (to, from) => {
    const records = readRecords(on(from).workspace.db).values();
    return receive(on(to).workspace, records).changed.length;
  };
  const exchange = (clone) => pull(clone, clones[0]) + pull(clones[0], clone);
  const actions = {
    exchange,
    wait: () => pass(17),
    claim: (clone, id) => claimTask(clone.workspace, id, LEASE),
    claimAsOne: (clone, id) => claimTask(clone.as("one"), id, { leaseMs: 10 * MINUTE }),
    note: (clone, id) => addNote(clone.workspace, id, "Note"),
    release: (clone, id) => transition(clone.workspace, id, "release"),
  };
  const step = fc.tuple(fc.constantFrom(0, 1, 2), fc.constantFrom("exchange", ...Object.keys(actions)));

  let count = 0;
  const property = fc.property(fc.array(step, { minLength: 6, maxLength: 20 }), (steps) => {
    const id = `task-${count++}`;
    for (const { repo, file } of clones) repo.write(file(id), "---\ntitle: Task\n---\n");
    for (const [index, action] of steps) {
      try {
        actions[action](on(clones[index]), id);
      } catch (error) {
        if (!(error instanceof CoppiceError)) throw error;
      }
    }
    for (const clone of [...clones, ...clones, ...clones]) exchange(clone);
    expect(clones.map(exchange)).toEqual([0, 0, 0]);
    const views = clones.map((clone) => on(clone).show(id));
    expect(new Set(views.map(({ status, assignee, history }) => `${status} ${assignee} ${history.length}`)).size).toBe(
      1,
    );
  });
  fc.assert(property, { numRuns: 30 });
});
