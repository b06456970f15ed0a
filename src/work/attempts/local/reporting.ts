import { shellWords } from "../../../model/text.ts";
import type { Job } from "../executor.ts";

/** How the agent is to tell Coppice what it has done. It is told of no command that would fail. */
export function describeReporting({ task, role }: Job["attempt"], canRunCommands: boolean): string {
  return (role === "review" ? forReviewer : forWorker)(shellWords(task), canRunCommands);
}

function forReviewer(id: string, canRunCommands: boolean): string {
  const commands = `, or by running \`coppice accept ${id}\` or \`coppice reject ${id} -m "what to change"\``;
  const how = `Give it with the tool \`review_task\`${canRunCommands ? commands : ""}.`;
  return `## Your verdict\n\n${how} A verdict that is only in your reply does not count.`;
}

function forWorker(id: string, canRunCommands: boolean): string {
  const ask = canRunCommands ? `run \`coppice ask ${id} "question" --option A --option B\`` : "call `ask_person`";
  const [done, block, add] = canRunCommands
    ? [`\`coppice done ${id} -m "…"\``, `run \`coppice block ${id} -m "why"\``, '`coppice add "title"`']
    : ["the tool `complete_task`", "call `update_task` with the status `blocked` and a note,", "`add_task`"];
  return [
    "## How to report\n",
    `- Say what you did with ${done}. If no change is needed, you must say why in this way.`,
    `- Ask rather than guess at what only a person can decide: ${ask} and stop. You will be given the answer.`,
    `- If you cannot go on for another reason, ${block} and stop.`,
    `- Record other work that you find with ${add}. Do not edit task files.`,
    canRunCommands
      ? "- Coppice's task tools, if you have them, do the same as these commands."
      : "- Your shell cannot reach Coppice. Wherever one of its commands is named, use its tools instead.",
  ].join("\n");
}
