import { resolve } from "node:path";
import { type Command, InvalidArgumentError } from "commander";
import { type Client, type ClientOptions, openClient } from "../../app/client.ts";
import { messageOf } from "../../model/errors.ts";
import { Output } from "./output.ts";

/** What a command's action is given. */
export interface CommandContext {
  client: Client;
  /** Where the command was given. */
  cwd: string;
  out: Output;
}

interface CommonOptions {
  C?: string;
  as?: string;
  json?: boolean;
}

export const FROM = ["--from <source>", "take tasks from github:OWNER/REPO[#N], linear:TEAM[-N] or tk[:ID]"] as const;

export function withCommonOptions(command: Command): Command {
  return command
    .optionsGroup("Common options:")
    .option("--json", "print one JSON value")
    .option("-C <dir>", "run as if started in this folder")
    .option("--as <name>", "who is acting (default: $COPPICE_ACTOR, then git's user name)")
    .optionsGroup("Options:");
}

/** Adds a subcommand that takes the common options, with examples in its help. */
export function subcommand(parent: Command, usage: string, description: string, ...examples: string[]): Command {
  const command = withCommonOptions(parent.command(usage).description(description));
  if (examples.length === 0) return command;
  return command.addHelpText("after", `\nExamples:\n${examples.map((example) => `  coppice ${example}`).join("\n")}`);
}

/** For a command that has no project, or opens its client in its own way. */
export function invocation(command: Command): { out: Output; options: ClientOptions } {
  const { C: cwd, as: actor, json = false } = command.optsWithGlobals<CommonOptions>();
  const out = new Output(json);
  return { out, options: { cwd, actor, onWarning: (message) => out.warn(message) } };
}

/** An action that calls operations. After the context come the arguments, then the flags. */
export function inProject<Args extends unknown[]>(
  action: (context: CommandContext, ...args: Args) => void | Promise<void>,
): (this: Command, ...args: Args) => Promise<void> {
  return async function (...args) {
    const { out, options } = invocation(this);
    // Tasks that are kept in another tracker need no `init`.
    const client = openClient({ ...options, create: this.name() === "init" || this.opts().from !== undefined });
    try {
      await action({ client, cwd: resolve(options.cwd ?? "."), out }, ...args);
    } finally {
      client.close();
    }
  };
}

/** Makes a parser's refusal a usage error that names the flag. */
export function flag<T>(parse: (text: string) => T): (text: string) => T {
  return (text) => {
    try {
      return parse(text);
    } catch (error) {
      throw new InvalidArgumentError(messageOf(error));
    }
  };
}

/** For a flag that may be repeated, or given several values with commas between. */
export function several<T>(parse: (text: string) => T): (text: string, earlier?: T[]) => T[] {
  return (text, earlier = []) => [...earlier, ...text.split(",").map((item) => flag(parse)(item.trim()))];
}

export function wholeNumber(least: number, most = Number.MAX_SAFE_INTEGER): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text.trim()) && Number(text) >= least && Number(text) <= most) return Number(text);
    const range = most === Number.MAX_SAFE_INTEGER ? `of ${least} or more` : `from ${least} to ${most}`;
    throw new InvalidArgumentError(`Give a whole number ${range}.`);
  };
}

/** An empty value is most likely an unset variable, and an empty check would pass everything. */
export function nonEmpty(value: string): string {
  if (value.trim() === "") throw new InvalidArgumentError("It cannot be empty.");
  return value;
}

/** Taken as it stands, a dash would be saved in place of the text that was piped in. */
export function literalText(value: string): string {
  if (value === "-") throw new InvalidArgumentError('It does not read standard input. Give the text, or "$(cat)".');
  return value;
}

export const NO_SANDBOX = ["--no-sandbox", "let agents and checks do all that you can"] as const;
