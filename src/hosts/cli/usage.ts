import type { CommanderError } from "commander";
import { CoppiceError } from "../../model/errors.ts";

/** What other trackers call Coppice's commands. The nearest spelling would be a wrong guess, or the opposite. */
const OTHER_NAMES = new Map(
  Object.entries({
    add: ["create", "new"],
    edit: ["update"],
    rm: ["delete", "remove"],
    show: ["view", "get"],
    note: ["comment"],
    claim: ["start", "assign"],
    release: ["unclaim"],
    accept: ["approve"],
    done: ["close", "complete", "finish"],
    reopen: ["unblock", "retry"],
    ready: ["next"],
  }).flatMap(([ours, others]) => others.map((other) => [other, ours])),
);

/** Commander's complaint about a command line, with what the user most likely meant. */
export function usageError({ code, message }: CommanderError, command: string | undefined): CoppiceError {
  const fault = code === "commander.help" ? "a subcommand is needed" : message.replace(/^error: /, "");
  const word = /'(.*)'/s.exec(fault.split("\n(Did you mean")[0] ?? "")?.[1] ?? "";
  const isUnknown = code === "commander.unknownCommand" && word === command;
  const meant = isUnknown ? OTHER_NAMES.get(word) : undefined;
  const lines = meant
    ? [`unknown command '${word}'`, `(Did you mean ${meant}?)`]
    : [fault, ...adviceOn(code, word, command)];
  const help = ["coppice", isUnknown ? "" : command, "--help"].filter(Boolean).join(" ");
  return new CoppiceError("usage", [...lines, `See "${help}".`].join("\n"));
}

function adviceOn(code: string, word: string, command: string | undefined): string[] {
  if (code === "commander.excessArguments") return ["Put text of several words in quotes."];
  if (code !== "commander.unknownOption") return [];
  if (/\s/.test(word)) return ['Text that begins with a dash goes last, after "--".'];
  if (command !== "edit") return [];
  if (word.startsWith("--status")) return ['A status has commands of its own, such as "coppice done ID".'];
  return word.startsWith("--after") ? ['Use "coppice dep add ID BLOCKER".'] : [];
}
