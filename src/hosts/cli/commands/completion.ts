import { Argument, type Command } from "commander";
import { invocation, subcommand } from "../command.ts";
import { candidates, SCRIPTS } from "../completion.ts";

export function register(program: Command): void {
  subcommand(
    program,
    "completion",
    "print a script that completes commands, flags and task ids",
    "completion bash >> ~/.bashrc",
    "completion zsh >> ~/.zshrc",
    "completion fish > ~/.config/fish/completions/coppice.fish",
  )
    .addArgument(new Argument("<shell>", "your shell").choices(Object.keys(SCRIPTS)))
    .action((shell: keyof typeof SCRIPTS, _flags: object, command: Command) =>
      invocation(command).out.result({ script: SCRIPTS[shell] }, () => SCRIPTS[shell]),
    );

  // The scripts call this. The list of commands does not name it, so they are all loaded by the time it runs.
  program
    .command("__complete [words...]", { hidden: true })
    .action(async (words: string[], _flags: object, command: Command) =>
      invocation(command).out.print(await candidates(program, words)),
    );
}
