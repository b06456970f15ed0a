import { describe, expect, test } from "vitest";
import { openIn } from "../../../test/support/workspace.ts";
import { NEXT_STATES } from "../../model/attempt-state.ts";
import { insertAttempt, moveAttempt, openAttempts, readAttempt, updateAttempt } from "./attempts.ts";

const ending = { outcome: "interrupted" };
const STATES = {
  queued: { name: "queued", run: "r-1" },
  working: { name: "working", run: "r-1" },
  reviewing: { name: "reviewing", run: "r-1" },
  checking: { name: "checking", run: "r-1" },
  awaiting: { name: "awaiting", reason: "why" },
  held: { name: "held", reason: "why" },
  parked: { name: "parked", reason: "why", next: "checking" },
  reporting: { name: "reporting", ending, report: { status: "open" } },
  ended: { name: "ended", ending },
};

async function store() {
  const { db } = (await openIn()).workspace;
  let count = 0;
  const insert = (task, fields = {}) => {
    const attempt = { id: `a-${++count}`, state: STATES.queued, task, tasks: [task], role: "work", ...fields };
    insertAttempt(db, attempt);
    return attempt;
  };
  return { db, insert };
}

describe("moveAttempt", () => {
  test("makes the moves in the table and no others, and leaves nothing of the last state", async () => {
    const { db, insert } = await store();
    const moves = Object.entries(NEXT_STATES).flatMap(([from, allowed]) =>
      Object.keys(NEXT_STATES).map((to) => ({ from, to, isAllowed: allowed.includes(to) })),
    );
    db.transaction(() => {
      for (const { from, to, isAllowed } of moves) {
        const attempt = insert(`${from}-${to}`, { state: STATES[from] });
        const move = () => moveAttempt(db, attempt, STATES[to]);
        if (isAllowed) expect(move().endedAt !== undefined).toBe(to === "ended");
        else expect(move).toThrow(`cannot go from ${from} to ${to}`);
        expect(readAttempt(db, attempt.id).state).toEqual(STATES[isAllowed ? to : from]);
      }
    });
  });

  test("lets only one of those who saw a state move from it, and keeps the facts written meanwhile", async () => {
    const { db, insert } = await store();
    const seen = insert("a", { state: STATES.reporting });
    updateAttempt(db, seen.id, { base: "abc" });
    const takeFor = (run) => moveAttempt(db, seen, { ...STATES.reporting, run });

    expect(takeFor("r-1")).toMatchObject({ base: "abc", state: { run: "r-1" } });
    expect(takeFor("r-2")).toBeUndefined();
    expect(moveAttempt(db, { ...seen, state: STATES.working }, STATES.ended)).toBeUndefined();
    expect(readAttempt(db, seen.id).state.run).toBe("r-1");
  });
});

test("the database allows a task one open attempt, alone or in a section, and any number of reviews", async () => {
  const { db, insert } = await store();
  const [first, other] = [insert("a"), insert("b")];
  const review = insert("a", { role: "review" });
  const refused = [
    () => insert("a"),
    () => insert("section", { tasks: ["c", "a"] }),
    () => updateAttempt(db, other.id, { tasks: ["b", "a"] }),
  ];
  for (const write of refused) expect(write).toThrow("has an open attempt already");
  expect(openAttempts(db)).toEqual([first, other, review]);

  moveAttempt(db, first, STATES.ended);
  const section = insert("section", { tasks: ["c", "a"] });
  expect(updateAttempt(db, section.id, { tasks: ["a", "c"] }).tasks).toEqual(["a", "c"]);
});
