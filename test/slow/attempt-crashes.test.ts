import { test } from "vitest";
import { expectCrashesToLoseNothing } from "../support/crashes.ts";
import { runProject } from "../support/run.ts";

test.each([
  ["no set-up", undefined],
  ["a set-up that makes files", "mkdir -p tools; touch tools/made made"],
])("with %s, a kill in each state of an attempt loses nothing and lands nothing twice", (_, setup) => {
  expectCrashesToLoseNothing(runProject, setup);
});
