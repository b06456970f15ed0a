import { anchorName, isFound, locationName } from "../model/anchor.ts";
import { DEFAULT_PRIORITY, isFinished, type Task } from "../model/task.ts";
import { fenced, keepHead, oneLine } from "../model/text.ts";
import type { TaskContext } from "../tasks/anchoring/context.ts";
import type { LocatedAnchor } from "../tasks/anchoring/whereabouts.ts";

const CODE_CHARACTERS = 4000;

/** Such as `- [ ] Refactor error handling (ID: t-4k9x2mq7) [drifted]`. Only what is unusual is marked. */
export function taskLine({ id, title, status, kind, priority }: Task, anchors: LocatedAnchor[] = []): string {
  const marks = new Set([
    status !== "open" && status !== "done" && status,
    (kind === "draft" || kind === "project") && kind,
    priority < DEFAULT_PRIORITY && `P${priority}`,
    ...anchors.map(({ state }) => state !== "fresh" && (state === "gone" ? "code gone" : state)),
  ]);
  const marked = [...marks].filter(Boolean).join(", ");
  return oneLine(`- [${isFinished(status) ? "x" : " "}] ${title} (ID: ${id})${marked && ` [${marked}]`}`);
}

export function taskText({ task, anchors }: TaskContext): string {
  const facts = [
    `${task.kind}, ${task.status}, P${task.priority}`,
    task.assignee && `held by ${task.assignee}${task.leaseUntil ? ` until ${task.leaseUntil}` : ""}`,
    task.parent && `under ${task.parent}`,
    task.dependsOn.length > 0 && `after ${task.dependsOn.join(", ")}`,
    task.labels.length > 0 && `labels ${task.labels.join(", ")}`,
  ];
  const paragraphs = [
    `# ${oneLine(task.title)} (ID: ${task.id})\n${facts.filter(Boolean).join("; ")}`,
    task.description.trim(),
    task.resolution && `Last remark: ${task.resolution}`,
    ...task.notes.map(({ author, text }) => `Note from ${author}: ${text}`),
    ...anchors.map(anchorText),
  ];
  return paragraphs.filter(Boolean).join("\n\n");
}

function anchorText(located: TaskContext["anchors"][number]): string {
  const heading = `## ${anchorName(located.anchor)}`;
  if (located.state === "ambiguous") return `${heading} may be ${located.candidates.map(locationName).join(" or ")}`;
  if (!isFound(located)) return `${heading} is gone`;
  const drift = located.state === "drifted" ? " [drifted: changed since the task was written]" : "";
  const tests = located.node?.tests.length ? `\nTests: ${located.node.tests.join(", ")}` : "";
  return `## ${locationName(located)}${drift}\n${fenced(keepHead(located.code.trimEnd(), CODE_CHARACTERS))}${tests}`;
}
