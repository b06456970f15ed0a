// The types that operations take and give, for hosts, which import nothing from the layers below.

export type { AgentEvent } from "../platform/agents/agent.ts";
export type { TranscriptEntry } from "../platform/agents/transcript.ts";
export type { TaskRow } from "../platform/store/task-lists.ts";
export type { IndexReport, IndexStatus } from "../tracking/anchors/hub/hub.ts";
export type { HubNode } from "../tracking/anchors/hub/node.ts";
export type { TaskContext } from "../tracking/anchors/tasks/context.ts";
export type { AnchorBinding } from "../tracking/anchors/tasks/hub.ts";
export type { AnchoredTask } from "../tracking/anchors/tasks/queries.ts";
export type { ScanResult } from "../tracking/anchors/tasks/scan.ts";
export type { WatchEvent } from "../tracking/anchors/tasks/watch.ts";
export type { LocatedAnchor } from "../tracking/anchors/tasks/whereabouts.ts";
export type { Finding } from "../tracking/doctor/finding.ts";
export type { Format } from "../tracking/importers/formats.ts";
export type { ImportReport } from "../tracking/importers/import.ts";
export type { DroppedLink } from "../tracking/importers/links.ts";
export type { BulkProgress } from "../tracking/tasks/bulk.ts";
export type { RunEvent } from "../work/attempts/events.ts";
export type { WorkerEvent } from "../work/fleet/worker/worker.ts";
export type { Cleaning } from "../work/people/clean.ts";
export type { Undone } from "../work/people/undo.ts";
export type { TrialReport } from "../work/run/check.ts";
export type { RunPreview } from "../work/run/preview.ts";
export type { NativeEvent, PluginClient } from "../work/sessions/opencode/api.ts";
