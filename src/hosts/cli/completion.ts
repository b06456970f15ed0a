import type { Argument, Command, Option } from "commander";
import { openClient } from "../../app/client.ts";
import { titles } from "../../app/operations/overviews.ts";
import { isFinished, KINDS, STATUSES } from "../../model/task.ts";
import { oneLine } from "../../model/text.ts";

/** Each passes the words typed so far to `coppice __complete`, and offers file names if that has nothing. */
export const SCRIPTS = {
  bash: `_coppice() {
  local word _
  COMPREPLY=()
  while IFS=$'\\t' read -r word _; do
    COMPREPLY+=("$(printf %q "$word")")
  done < <(coppice __complete -- "\${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _coppice coppice`,
  zsh: `_coppice() {
  local -a found=(\${(f)"$(coppice __complete -- "\${(@)words[2,CURRENT]}" 2>/dev/null)"})
  found=(\${found//:/\\\\:})
  found=(\${found/$'\\t'/:})
  _describe coppice found || _files
}
compdef _coppice coppice`,
  fish: `function __coppice_complete
  set -l current (commandline -ct)
  set -l found (coppice __complete -- (commandline -opc)[2..] "$current" 2>/dev/null)
  if set -q found[1]; printf '%s\\n' $found; else; __fish_complete_path "$current"; end
end
complete -c coppice -f -a '(__coppice_complete)'`,
};

type Completion = [word: string, description?: string];

const MOST_CANDIDATES = 200;
const VALUES: Record<string, readonly string[]> = { status: STATUSES, kind: KINDS };
const TASK_PLACEHOLDERS = ["id", "blocker", "root"];

/** What the last of these words could become: a line for each, with a tab before its description. */
export async function candidates(program: Command, words: string[]): Promise<string[]> {
  const typed = words.at(-1) ?? "";
  const { command, expected, cwd } = positionAfter(program, words.slice(0, -1));
  const help = command.createHelp();
  let found: Completion[];
  if (typed.startsWith("-")) {
    found = help.visibleOptions(command).map((option) => [option.long ?? option.short ?? "", option.description]);
  } else if (expected) {
    found = await valuesFor(expected, cwd);
  } else {
    found = help.visibleCommands(command).map((child) => [child.name(), child.description()]);
  }
  return found
    .filter(([word]) => word.startsWith(typed))
    .slice(0, MOST_CANDIDATES)
    .map((candidate) => candidate.map((text = "") => oneLine(text)).join("\t"));
}

function positionAfter(
  program: Command,
  words: string[],
): { command: Command; expected?: Option | Argument; cwd?: string } {
  let command = program;
  let awaitingValue: Option | undefined;
  let given = 0;
  let cwd: string | undefined;
  for (const word of words) {
    const child = command.commands.find((candidate) => candidate.name() === word);
    if (awaitingValue) {
      if (awaitingValue.short === "-C") cwd = word;
      awaitingValue = undefined;
    } else if (word.startsWith("-")) {
      awaitingValue = command.options.find(
        ({ required, long, short }) => required && (word === long || word === short),
      );
    } else if (child) command = child;
    else given++;
  }
  const argument = command.registeredArguments[given] ?? command.registeredArguments.find(({ variadic }) => variadic);
  return { command, expected: awaitingValue ?? argument, cwd };
}

async function valuesFor(expected: Option | Argument, cwd: string | undefined): Promise<Completion[]> {
  const placeholder = "flags" in expected ? (/<(\w+)/.exec(expected.flags)?.[1] ?? "") : expected.name();
  if (!TASK_PLACEHOLDERS.includes(placeholder))
    return (expected.argChoices ?? VALUES[placeholder] ?? []).map((value) => [value]);
  const client = openClient({ cwd });
  const tasks = await client.call(titles, {}).finally(() => client.close());
  return tasks
    .sort((a, b) => Number(isFinished(a.status)) - Number(isFinished(b.status)))
    .map(({ id, title }) => [id, title]);
}
