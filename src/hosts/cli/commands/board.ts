import type { Command } from "commander";
import { type CommandContext, inProject, subcommand, wholeNumber } from "../command.ts";
import { interruptibly } from "../interrupt.ts";
import { paint } from "../output.ts";

export function register(program: Command): void {
  subcommand(
    program,
    "board",
    "serve a live page to plan, watch the agents and review their work",
    "board",
    "board --port 0",
  )
    .option(
      "--port <n>",
      "the port on this machine; 0 picks one (default: 4747, if it is free)",
      wholeNumber(0, 65_535),
    )
    .action(inProject(board));
}

async function board({ client, out }: CommandContext, { port }: { port?: number }): Promise<void> {
  const { serveBoard } = await import("../../board/server.ts");
  const advice = paint(
    "dim",
    "Open this in a browser, and keep it to yourself: it can land code. Ctrl-C stops the board.",
  );
  const onListening = (url: string) => out.result({ url }, () => [url, advice]);
  await interruptibly((signal) =>
    serveBoard(client, { port, signal, onListening, warn: (message) => out.warn(message) }),
  );
}
