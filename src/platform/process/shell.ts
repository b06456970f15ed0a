import { closeSync } from "node:fs";
import type { Readable } from "node:stream";
import { type Group, type GroupOptions, startGroup } from "./group.ts";
import { openInput, openPipe } from "./stdio.ts";
import { Tail } from "./tail.ts";
import { CANCELLED, type Limits, startWatchdog } from "./watchdog.ts";

export interface ShellRequest extends GroupOptions, Limits {
  command: string;
  input?: string;
  /** Standard output and standard error, in the order written. */
  onOutput?(text: string): void;
}

export interface ShellResult {
  ending: "exited" | "timed_out" | "cancelled";
  /** Null unless it exited. A fatal signal gives 128 plus its number. */
  status: number | null;
  /** Completes "The command …": "exited with status 1", "was stopped after being silent for 10m00s". */
  reason: string;
  /** The end of what it printed. */
  output: string;
}

const OUTPUT_CHARACTERS = 16_000;

/**
 * Runs a command with `sh` in a process group of its own, none of which outlives the call.
 * Rejects only if no process can be started, or with what a callback threw.
 */
export async function runShell(request: ShellRequest): Promise<ShellResult> {
  if (request.signal.aborted) return { ...CANCELLED, status: null, output: "" };
  const { group, output } = await startShell(request);
  const watchdog = startWatchdog(request);
  const tail = new Tail(OUTPUT_CHARACTERS);
  const broken = new Promise<never>((_, reject) => {
    output.setEncoding("utf8").on("error", reject);
    output.on("data", (text: string) => {
      watchdog.feed();
      tail.add(text);
      try {
        request.onOutput?.(text);
      } catch (error) {
        reject(error);
      }
    });
  });
  const end = await Promise.race([group.exited, watchdog.interrupted, broken]).finally(() => {
    watchdog.stop();
    return group.end(output);
  });
  const result = { ending: "exited" as const, status: null, ...end };
  // An agent that gives up may well exit with 0, and the person is told of the cause all the same.
  const causes = result.status !== 0 || request.isAgent ? group.explain(tail.text) : [];
  const advice = result.status === 0 ? [] : causes;
  return { ...result, output: advice.length > 0 ? [tail.text.trimEnd(), ...advice].join("\n") : tail.text };
}

async function startShell(request: ShellRequest): Promise<{ group: Group; output: Readable }> {
  const { reader, writer } = await openPipe();
  let input: number | undefined;
  try {
    if (request.input !== undefined) input = openInput(request.input);
    const group = await startGroup(["/bin/sh", "-c", request.command], [input ?? "ignore", writer, writer], request);
    return { group, output: reader };
  } catch (error) {
    reader.destroy();
    throw error;
  } finally {
    closeSync(writer);
    if (input !== undefined) closeSync(input);
  }
}

/** What went wrong with a command, for a person or an agent to read. */
export function describeFailure(what: string, { reason, output }: ShellResult): string {
  return `${what} ${reason}.\n${output}`.trim();
}
