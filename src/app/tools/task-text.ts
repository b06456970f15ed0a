import { anchorName, doubtAbout, isFound, locationName } from "../../model/anchor.ts";
import { gistOf } from "../../model/key-lines.ts";
import { fenced, keepHead, oneLine } from "../../model/text.ts";
import type { TaskContext } from "../../tracking/anchors/tasks/context.ts";

const CODE_CHARACTERS = 4000;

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
    typeof task.fields.verify === "string" && `Done only when this passes: ${task.fields.verify}`,
    task.resolution && `Last remark: ${task.resolution}`,
    task.evidence && `Its last attempt: ${gistOf(task.evidence).join("\n")}`,
    ...task.notes.map(({ author, text }) => `Note from ${author}: ${text}`),
    ...anchors.map(anchorText),
  ];
  return paragraphs.filter(Boolean).join("\n\n");
}

function anchorText(located: TaskContext["anchors"][number]): string {
  const heading = `## ${anchorName(located.anchor)}`;
  if (located.state === "ambiguous") return `${heading} ${doubtAbout(located)}`;
  if (!isFound(located)) return `${heading} is gone`;
  const drift = located.state === "drifted" ? " [drifted: changed since the task was written]" : "";
  const tests = located.node?.tests.length ? `\nTests: ${located.node.tests.join(", ")}` : "";
  return `## ${locationName(located)}${drift}\n${fenced(keepHead(located.code.trimEnd(), CODE_CHARACTERS))}${tests}`;
}
