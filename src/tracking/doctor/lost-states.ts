import type { Database } from "../../platform/store/database.ts";
import { readBaseline } from "../../platform/store/imports.ts";
import { eventsOf, type TaskEvent, type TaskState, writeState } from "../../platform/store/state.ts";
import { isInferred } from "../tasks/landed/trailers.ts";

const UNTOUCHED: TaskState = { status: "open", assignee: null, leaseUntil: null, resolution: null, updatedAt: 0 };

/** Gives a state to each task that has lost its own. Returns those whose history said what it was. */
export function rebuildLostStates(db: Database, leases: Map<string, number>): string[] {
  const ids = db.column<string>("SELECT DISTINCT task FROM events WHERE task NOT IN (SELECT id FROM states)");
  for (const id of ids) writeState(db, id, replay(db, id, leases.get(id) ?? null));
  db.exec("INSERT OR IGNORE INTO states (id, status, updated_at) SELECT id, 'open', created_at FROM files");
  return ids;
}

function replay(db: Database, id: string, leaseUntil: number | null): TaskState {
  const events = eventsOf(db, id);
  const states: TaskState[] = [];
  for (const event of events) {
    const before = states.at(-1) ?? UNTOUCHED;
    const { to: status } = event;
    // Another clone may have inferred these from old news, and a lease that is still there has not run out.
    const isOverruled =
      isInferred(event) && (event.from !== before.status || (event.event === "expire" && leaseUntil !== null));
    if (status === null || isOverruled) continue;
    const kept = event.event === "sync" ? states.findLast((state) => state.status === status) : undefined;
    const imported = event.event === "import" ? readBaseline<{ progress: TaskState }>(db, id)?.progress : undefined;
    states.push(kept ?? (imported?.status === status ? imported : after(before, event, status)));
  }
  const last = states.at(-1) ?? UNTOUCHED;
  return { ...last, leaseUntil: last.status === "in_progress" ? leaseUntil : null, updatedAt: events.at(-1)?.at ?? 0 };
}

function after(before: TaskState, { event, actor, message }: TaskEvent, status: TaskState["status"]): TaskState {
  const isClaim = event === "claim";
  const keepsText = isClaim || (before.status === "review" && status === "done");
  const assignee = isClaim ? actor : status === "open" ? null : before.assignee;
  return { ...before, status, assignee, resolution: message ?? (keepsText ? before.resolution : null) };
}
