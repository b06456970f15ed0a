import { Command, CommanderError } from "commander";
import manifest from "../../../package.json" with { type: "json" };
import { preferQuickStart } from "../../app/client.ts";
import { CoppiceError, messageOf } from "../../model/errors.ts";
import { printable, withoutPasswords } from "../../model/text.ts";
import { withCommonOptions } from "./command.ts";
import { registerCommands } from "./commands/index.ts";
import { tolerateClosedPipes, writeOut } from "./stdout.ts";
import { usageError } from "./usage.ts";

const PARSE_MUCH = ["hub", "run", "worker"];

const args = process.argv.slice(2);

async function main(): Promise<void> {
  const program = withCommonOptions(new Command("coppice"))
    .description(manifest.description)
    .version(manifest.version)
    .enablePositionalOptions()
    .configureOutput({ writeOut, outputError: () => {} })
    .exitOverride();
  if (!PARSE_MUCH.includes(commandName() ?? "")) preferQuickStart();
  await registerCommands(program, commandName());
  await program.parseAsync(args.length > 0 ? args : ["--help"], { from: "user" });
}

function commandName(): string | undefined {
  return args.find((arg, index) => !arg.startsWith("-") && !["-C", "--as"].includes(args[index - 1] ?? ""));
}

function fail(thrown: unknown): void {
  if (thrown instanceof CommanderError && thrown.exitCode === 0) return;
  const error = thrown instanceof CommanderError ? usageError(thrown, commandName()) : thrown;
  const code = error instanceof CoppiceError ? error.code : "internal";
  const message = withoutPasswords(messageOf(error));
  if (args.includes("--json")) console.error(JSON.stringify({ error: { code, message } }));
  else
    console.error(
      printable(
        `error: ${code === "internal" && error instanceof Error ? withoutPasswords(`${error.stack}`) : message}`,
      ),
    );
  process.exitCode = code === "usage" ? 2 : 1;
}

// These write only through `Output`, which builds the streams if it needs them.
if (!["show", "list", "ready", "search", "context", "add", "note", "claim"].includes(commandName() ?? ""))
  tolerateClosedPipes();
main().catch(fail);
