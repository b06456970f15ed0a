import { hubStatus, indexSymbols, migrateAnchors, showNode } from "../../tracking/anchors/tasks/hub.ts";
import type { WatchEvent } from "../../tracking/anchors/tasks/watch.ts";
import { EVERYONE, operation, PERSON, UNBOUND, type Watcher } from "./operation.ts";

export const indexHub = operation({
  name: "hub index",
  callers: EVERYONE,
  input: () => ({}),
  run: ({ workspace }) => indexSymbols(workspace),
});

export const watchHub = operation({
  name: "hub watch",
  callers: PERSON,
  input: () => ({}),
  run: async ({ workspace }, _, { signal, emit }: Watcher<WatchEvent>) =>
    (await import("../../tracking/anchors/tasks/watch.ts")).watchCode(workspace, emit, signal),
});

export const showSymbol = operation({
  name: "hub show",
  callers: EVERYONE,
  input: (z) => ({ symbol: z.string() }),
  run: ({ workspace }, { symbol }) => showNode(workspace, symbol),
});

export const bindAnchors = operation({
  name: "hub migrate",
  callers: UNBOUND,
  input: () => ({}),
  run: ({ workspace }) => migrateAnchors(workspace),
});

export const describeHub = operation({
  name: "hub status",
  callers: EVERYONE,
  input: () => ({}),
  run: ({ workspace }) => hubStatus(workspace),
});
