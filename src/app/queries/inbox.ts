import type { LandedTask, Need, Report } from "../../model/report.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { attemptsAt } from "../../platform/store/attempts.ts";
import { isTrackerId } from "../../tracking/trackers/source.ts";

/** Where more can be read about a task. */
export interface Leads {
  /** False for a task in another tracker. */
  native: boolean;
  /** The last attempt at it that an agent made. */
  transcript?: { run: string; attempt: string };
}

/** The report, with the first few of each list. */
export interface Inbox extends Omit<Report, "needsYou" | "landed" | "running"> {
  needsYou: (Need & Leads)[];
  running: (Report["running"][number] & Leads)[];
  /** Latest first. */
  landed: (LandedTask & Leads)[];
  totals: { needsYou: number; landed: number };
}

export function inboxOf({ db }: Workspace, report: Report, limit: number): Inbox {
  const { needsYou, running, landed } = report;
  const withLeads = <Item extends { id: string }>(items: Item[]) =>
    items.slice(0, limit).map((item) => {
      const last = attemptsAt(db, item.id).findLast(({ role, turn }) => role === "work" && turn);
      return {
        ...item,
        native: !isTrackerId(item.id),
        transcript: last?.turn && { run: last.turn.run, attempt: last.id },
      };
    });
  return {
    ...report,
    needsYou: withLeads(needsYou),
    running: withLeads(running),
    landed: withLeads(landed.toReversed()),
    totals: { needsYou: needsYou.length, landed: landed.length },
  };
}
