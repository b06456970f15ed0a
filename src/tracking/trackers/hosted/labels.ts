import type { Status } from "../../../model/task.ts";

/** The statuses that a service has no word for. If an issue has several of these labels, the first here counts. */
const STATUS_LABELS = [
  { status: "blocked", name: "coppice:blocked", colour: "d93f0b", meaning: "Set aside. Remove this to have it run." },
  { status: "failed", name: "coppice:failed", colour: "b60205", meaning: "Out of attempts. Remove this to try again." },
  { status: "done", name: "coppice:landed", colour: "0e8a16", meaning: "Done, and closes with its pull request." },
  { status: "review", name: "coppice:review", colour: "fbca04", meaning: "The work is being checked or reviewed." },
  { status: "in_progress", name: "coppice:in-progress", colour: "1d76db", meaning: "An agent is working on it." },
] as const satisfies { status: Status; name: string; colour: string; meaning: string }[];

export type StatusLabel = (typeof STATUS_LABELS)[number];

/** An issue may have any of these when its pull request is merged. */
export const UNFINISHED_LABELS = STATUS_LABELS.filter(({ status }) => status !== "done");

export interface Label {
  id: string;
  name: string;
}

export function labelFor(status: Status): StatusLabel | undefined {
  return STATUS_LABELS.find((label) => label.status === status);
}

export function findLabel<L extends Label>(labels: L[], wanted: StatusLabel | undefined): L | undefined {
  return labels.find(({ name }) => name.toLowerCase() === wanted?.name);
}

export function labelledStatuses(labels: Label[]): Status[] {
  return STATUS_LABELS.filter((label) => findLabel(labels, label)).map(({ status }) => status);
}

/** Our labels on an issue, other than the one that it should have. */
export function staleLabels(labels: Label[], wanted: StatusLabel | undefined): Label[] {
  return STATUS_LABELS.flatMap((label) => (label !== wanted && findLabel(labels, label)) || []);
}

/** All but those of ours that only repeat the status. */
export function shownLabels(labels: Label[]): string[] {
  const hidden = staleLabels(labels, labelFor("done"));
  return labels.filter((label) => !hidden.includes(label)).map(({ name }) => name);
}
