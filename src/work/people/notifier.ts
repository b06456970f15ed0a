import type { Attempt } from "../../model/attempt.ts";
import { reportOf } from "../../model/attempt-state.ts";
import { messageOf } from "../../model/errors.ts";
import { NEED_WORDS, type Need } from "../../model/report.ts";
import type { RunSummary } from "../../model/run-summary.ts";
import type { Shareable } from "../../model/shareable.ts";
import { oneLine, plural, shellWords } from "../../model/text.ts";
import { agentEnvironment } from "../../platform/process/environment.ts";
import { describeFailure, runShell } from "../../platform/process/shell.ts";
import { lentLogins } from "../../platform/process/withheld.ts";
import { withoutSecrets } from "../../platform/secrets/secrets.ts";
import { needAfter } from "./needs.ts";

const LONGEST_MS = 30_000;

/** Runs the user's `notify` command for each notice, in order. It may send them anywhere, so they hold nothing that was printed. */
export class Notifier {
  readonly #command: string | undefined;
  readonly #root: string;
  readonly #warn: (message: string) => void;
  /** Work that is held is tried again and again, and is news only once. */
  readonly #told = new Set<string>();
  #last: Promise<void> = Promise.resolve();

  constructor(command: string | undefined, root: string, warn: (message: string) => void) {
    this.#command = command;
    this.#root = root;
    this.#warn = warn;
  }

  /** For an attempt that has left the run. Work that is parked goes on by itself. */
  attemptLeft(attempt: Attempt): void {
    const need = attempt.state.name === "parked" ? undefined : needAfter(attempt);
    if (!need || this.#told.has(`${attempt.id} ${need.reason}`)) return;
    this.#told.add(`${attempt.id} ${need.reason}`);
    this.#tell(need, reportOf(attempt)?.message ?? "");
  }

  taskBlocked({ id, title }: Pick<Need, "id" | "title">, message: Shareable): void {
    this.#tell({ id, title, reason: "blocked", next: shellWords("coppice", "reopen", id) }, message);
  }

  /** Resolves once every notice has been given. With no summary, an error ended the run. */
  runEnded(run: string, summary: RunSummary | undefined): Promise<void> {
    const { target, complete = false, landed = [], needsYou = [], usage = {} } = summary ?? {};
    const hasStopped = summary?.stopped !== null;
    const outcome = summary
      ? `${plural(landed.length, "task")} landed, ${needsYou.length} for you to see to`
      : "it met an error";
    const counts = { landed: landed.length, needsYou: needsYou.length };
    const text = `The run ${hasStopped ? "stopped early" : "has ended"}: ${outcome}.`;
    this.#send(
      { event: "run_ended", run, target, complete, hasStopped, ...counts, usage, next: "coppice report" },
      text,
    );
    return this.#last;
  }

  #tell({ id, title, reason, options, next }: Omit<Need, "detail">, message: string): void {
    const text = `${oneLine(title)} (${id}) ${NEED_WORDS[reason]}${message ? `: ${message}` : "."}`;
    this.#send({ event: "needs_you", id, title, reason, message, options, next }, text);
  }

  #send(notice: object, text: string): void {
    const command = this.#command;
    if (command === undefined) return;
    const send = async () => {
      const clean = await withoutSecrets(this.#root, text);
      const result = await runShell({
        ...{ command, cwd: this.#root, totalMs: LONGEST_MS, signal: new AbortController().signal },
        env: agentEnvironment({ ...lentLogins(), COPPICE_NOTICE: clean.replaceAll("\0", "") }),
        input: `${JSON.stringify({ ...notice, text: clean })}\n`,
      });
      if (result.status !== 0) this.#warn(describeFailure("The notify command", result));
    };
    this.#last = this.#last.then(send).catch((error) => this.#warn(messageOf(error)));
  }
}
