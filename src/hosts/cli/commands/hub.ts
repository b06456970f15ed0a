import type { Command } from "commander";
import { hubStatus, indexSymbols, migrateAnchors, showNode } from "../../../tracking/anchors/tasks/hub.ts";
import { type Context, inProject, subcommand } from "../command.ts";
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
    inProject(async ({ workspace, out }) => {
      const report = await indexSymbols(workspace);
      out.result(report, () => indexLine(report));
    }),
  );
  subcommand(hub, "watch", "keep the index fresh, and flag drift as files are saved").action(inProject(watch));
  subcommand(hub, "show <symbol>", "show a symbol, given by its id, PATH#Symbol or name").action(
    inProject(async ({ workspace, out }, symbol: string) => {
      const node = await showNode(workspace, symbol);
      out.result(node, () => nodePage(node));
    }),
  );
  subcommand(hub, "migrate", "bind existing anchors to the index's nodes").action(
    inProject(async ({ workspace, out }) => {
      const migration = await migrateAnchors(workspace);
      out.result(migration, () => migrationLines(migration));
    }),
  );
  subcommand(hub, "status", "say how big and how fresh the index is").action(
    inProject(async ({ workspace, out }) => {
      const status = await hubStatus(workspace);
      out.result({ indexed: status !== null, ...status }, () => statusLine(status));
    }),
  );
}

async function watch({ workspace, out }: Context): Promise<void> {
  const { watchCode } = await import("../../../tracking/anchors/tasks/watch.ts");
  const stop = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => stop.abort());
  process.stdout.once("error", () => stop.abort());
  await watchCode(workspace, (event) => out.result(event, () => watchLines(event)), stop.signal);
}
