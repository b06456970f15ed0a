import { type Followed, followTask } from "../queries/follow.ts";
import { recentHistory, taskLog } from "../queries/history.ts";
import { EVERYONE, operation, PERSON, type Watcher } from "./operation.ts";

export const recent = operation({
  name: "history",
  callers: EVERYONE,
  input: (z) => ({ limit: z.int().min(1) }),
  run: ({ workspace }, { limit }) => recentHistory(workspace, limit),
});

export const log = operation({
  name: "log",
  callers: EVERYONE,
  input: (z) => ({ id: z.string(), attempt: z.int().optional() }),
  run: ({ workspace }, { id, attempt }) => taskLog(workspace, id, attempt),
});

export const follow = operation({
  name: "log --follow",
  callers: PERSON,
  input: (z) => ({ id: z.string() }),
  async run({ workspace }, { id }, { emit }: Watcher<Followed>) {
    for await (const event of followTask(workspace, id)) emit(event);
  },
});
