import { clearScreenDown, moveCursor } from "node:readline";
import type { RunEvent } from "../../../app/results.ts";
import type { Attempt } from "../../../model/attempt.ts";
import { reportOf } from "../../../model/attempt-state.ts";
import type { DeliveryRoute } from "../../../model/delivery.ts";
import { formatDuration } from "../../../model/duration.ts";
import { oneLine, printable } from "../../../model/text.ts";
import { type Output, paint } from "../output.ts";
import { gist, standing } from "./attempt.ts";
import { pad, terminalWidth, truncate } from "./width.ts";

const REDRAW_MS = 200;
const BAR_WIDTH = 20;

const MODES = {
  paused: 'Paused: nothing more starts until "coppice resume".',
  watching: "Waiting for new tasks. Ctrl-C ends the run.",
  running: "Going on.",
};

/** A line for each thing that happens. A terminal also gets a panel below them, with what is under way. */
export class RunProgress {
  readonly #stream: NodeJS.WriteStream;
  readonly #timer: NodeJS.Timeout | undefined;
  readonly #underWay = new Map<string, { attempt: Attempt; activity?: string }>();
  readonly #warned = new Set<string>();
  readonly #startedAt = Date.now();
  #count = { finished: 0, total: 0 };
  #panelHeight = 0;

  constructor(out: Output) {
    this.#stream = out.json ? process.stderr : process.stdout;
    const isLive = !out.json && this.#stream.isTTY && process.env.TERM !== "dumb";
    this.#timer = isLive ? setInterval(() => this.#redraw(), REDRAW_MS) : undefined;
  }

  show(event: Exclude<RunEvent, { type: "open" }>): void {
    if (event.type === "notice") this.warn(event.message);
    else if (event.type === "progress") this.#count = event;
    else if (event.type === "trial")
      this.#print(paint("dim", "Trying the set-up, a commit and the check before any agent starts."));
    else if (event.type === "mode") this.#print(MODES[event.mode]);
    else if (event.type === "start") {
      const check = event.verify === undefined ? "unchecked" : `checked by \`${oneLine(event.verify)}\``;
      const most = event.jobs === undefined ? "as many at once as the workers can take" : `up to ${event.jobs} at once`;
      this.#print(`${oneLine(describeDestination(event.target, event.route))}, ${check}, with ${most}.`);
    } else if (event.type === "pull_request") {
      const { news, task, url } = event;
      const style = news === "merged" || news === "opened" ? "green" : "yellow";
      this.#print(`${paint(style, pad(news, 12))}  ${oneLine(`${task.id}  ${task.title}: ${url}`)}`);
    } else if (event.type === "activity")
      this.#underWay.set(event.attempt.id, { attempt: event.attempt, activity: event.text });
    else if (event.type === "state") {
      this.#underWay.set(event.attempt.id, { attempt: event.attempt });
      if (!this.#timer && event.attempt.role === "work") this.#print(this.#line(event.attempt));
    } else {
      this.#underWay.delete(event.attempt.id);
      this.#print(this.#line(event.attempt, gist(event.attempt)));
      if (reportOf(event.attempt)?.status === "failed")
        this.#print(this.#line(event.attempt, "out of attempts", ["failed", "red"]));
    }
  }

  warn(message: string): void {
    if (this.#warned.has(message)) return;
    this.#warned.add(message);
    this.#erase();
    process.stderr.write(`warning: ${printable(message)}\n`);
  }

  close(): void {
    clearInterval(this.#timer);
    this.#erase();
  }

  #line(attempt: Attempt, remark = "", [words, style] = standing(attempt), width = Number.POSITIVE_INFINITY): string {
    const again = attempt.number > 1 ? ` (attempt ${attempt.number})` : "";
    const rest = `${oneLine(attempt.task)}  ${oneLine(attempt.title)}${again}${remark && `: ${remark}`}`;
    return `${paint(style, pad(words, 12))}  ${truncate(rest, width - 14)}`;
  }

  #print(line: string): void {
    this.#erase();
    this.#stream.write(`${line}\n`);
  }

  #redraw(): void {
    const width = terminalWidth() - 1;
    const { finished, total } = this.#count;
    const filled = Math.round((BAR_WIDTH * finished) / Math.max(total, 1));
    const bar = `${"█".repeat(filled)}${"░".repeat(BAR_WIDTH - filled)}  ${finished}/${total} finished, ${this.#underWay.size} under way, ${since(this.#startedAt)}`;
    const lines = [...this.#underWay.values()]
      .slice(0, Math.max(1, (this.#stream.rows || 24) - 4))
      .map(({ attempt, activity = "" }) =>
        this.#line(attempt, `${since(attempt.startedAt)} ${oneLine(activity)}`.trim(), undefined, width),
      );
    this.#erase();
    this.#stream.write(`${[...lines, paint("dim", truncate(bar, width))].join("\n")}\n`);
    this.#panelHeight = lines.length + 1;
  }

  #erase(): void {
    if (this.#panelHeight === 0) return;
    this.#stream.write("\r");
    moveCursor(this.#stream, 0, -this.#panelHeight);
    clearScreenDown(this.#stream);
    this.#panelHeight = 0;
  }
}

function describeDestination(target: string, route: DeliveryRoute | undefined): string {
  if (route?.way === "task_pull_request") return `Opening pull requests into ${target} on ${route.remote}`;
  return `Landing on ${target}${route?.way === "push" ? ` on ${route.remote}` : ""}`;
}

function since(time: number): string {
  return formatDuration(Date.now() - time);
}
