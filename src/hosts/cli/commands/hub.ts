import type { Command } from "commander";
import { bindAnchors, describeHub, indexHub, showSymbol, watchHub } from "../../../app/operations/hub.ts";
import { type CommandContext, inProject, subcommand } from "../command.ts";
import { indexLine, migrationLines, nodePage, statusLine, watchLines } from "../views/hub.ts";

export function register(program: Command): void {
  const hub = subcommand(
    program,
    "hub",
    "index the repository's symbols, for richer context",
    "hub index",
    "hub show Login.authenticate",
  ).enablePositionalOptions();

  subcommand(hub, "index", "build the index, or bring it up to date").action(
    inProject(async ({ client, out }) => {
      const report = await client.call(indexHub, {});
      out.result(report, () => indexLine(report));
    }),
  );
  subcommand(hub, "watch", "keep the index fresh, and flag drift as files are saved").action(inProject(watch));
  subcommand(hub, "show <symbol>", "show a symbol, given by its id, PATH#Symbol or name").action(
    inProject(async ({ client, out }, symbol: string) => {
      const node = await client.call(showSymbol, { symbol });
      out.result(node, () => nodePage(node));
    }),
  );
  subcommand(hub, "migrate", "bind existing anchors to the index's nodes").action(
    inProject(async ({ client, out }) => {
      const migration = await client.call(bindAnchors, {});
      out.result(migration, () => migrationLines(migration));
    }),
  );
  subcommand(hub, "status", "say how big and how fresh the index is").action(
    inProject(async ({ client, out }) => {
      const status = await client.call(describeHub, {});
      out.result({ indexed: status !== null, ...status }, () => statusLine(status));
    }),
  );
}

async function watch({ client, out }: CommandContext): Promise<void> {
  const stop = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => stop.abort());
  process.stdout.once("error", () => stop.abort());
  await client.call(watchHub, {}, { signal: stop.signal, emit: (event) => out.result(event, () => watchLines(event)) });
}
