import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { Browser } from "playwright-core";
import type { Task } from "../src/model/task.ts";
import { launchChromium } from "../test/browser/chromium.ts";
import { findChromium } from "../test/support/programs.ts";
import { writeBacklog } from "./backlog/formats.ts";
import { leaveOut, report } from "./report.ts";
import { CLI, coppice, median, newProject } from "./support.ts";

/** In the page, where the function that uses it runs. */
declare const document: { querySelector(selector: string): { textContent: string } | null };

const SIZES = [100, 10_000];
const ROUNDS = 7;
const MOST_RATIO = 2;
const MOST_DELAY_MS = 1000;

/** In milliseconds, by what was done. */
type Times = Record<string, number>;

interface Round {
  /** What a person waits for. The target is a ratio between the sizes. */
  waits: Times;
  /** From a change elsewhere to its showing. */
  delays: Times;
}

export async function run(): Promise<void> {
  if (!findChromium()) return leaveOut("the board", "it needs Chromium or Chrome.");
  const projects = SIZES.map((size) => {
    const dir = newProject();
    coppice(dir, "import", writeBacklog(size));
    return { dir, rounds: [] as Round[] };
  });
  const browser = await launchChromium();
  try {
    // The sizes take turns, so both meet the same load.
    for (let round = 0; round < ROUNDS; round++) {
      for (const { dir, rounds } of projects) rounds.push(await visit(browser, dir));
    }
  } finally {
    await browser.close();
  }

  const [small = [], large = []] = projects.map(({ rounds }) => rounds);
  const typical = (rounds: Round[], kind: keyof Round, name: string) =>
    median(rounds.map((round) => round[kind][name] ?? Number.NaN));
  console.log("10,000 tasks against 100");
  for (const name of Object.keys(large[0]?.waits ?? {})) {
    const [few, many] = [typical(small, "waits", name), typical(large, "waits", name)];
    report(`  ${name} (${many.toFixed(0)} and ${few.toFixed(0)} ms)`, many / few, "x", MOST_RATIO);
  }
  console.log("Until it shows, with 10,000 tasks");
  for (const name of Object.keys(large[0]?.delays ?? {})) {
    report(`  ${name}`, typical(large, "delays", name), " ms", MOST_DELAY_MS);
  }
}

/** A new board in a new tab, with nothing cached. */
async function visit(browser: Browser, dir: string): Promise<Round> {
  const [task]: [Task & { file: string }] = JSON.parse(coppice(dir, "ready", "--json", "--limit", "1"));
  const page = await browser.newPage({ viewport: { width: 1500, height: 900 }, reducedMotion: "reduce" });
  const card = (column: string) => `[aria-label="${column}"] [data-item="${task.id}"]`;
  const round: Round = { waits: {}, delays: {} };
  async function measure(kind: keyof Round, name: string, act: () => unknown, selector: string, text = "") {
    const began = performance.now();
    await act();
    // This looks at every frame, where a locator would look less and less often.
    await page.waitForFunction((wanted) => document.querySelector(wanted.selector)?.textContent.includes(wanted.text), {
      selector,
      text,
    });
    round[kind][name] = performance.now() - began;
  }

  const board = spawn(process.execPath, [CLI, "board", "--port", "0"], {
    cwd: dir,
    stdio: ["ignore", "pipe", "inherit"],
  });
  const open = async () => page.goto((await once(createInterface(board.stdout), "line"))[0], { waitUntil: "commit" });
  const click = (selector: string) => () => page.dispatchEvent(selector, "click");
  const [path, title] = [join(dir, task.file), `Edited at ${Date.now()}`];
  const edit = () => writeFileSync(path, readFileSync(path, "utf8").replace(/^title: .*/m, `title: ${title}`));
  try {
    await measure("waits", "from the command to cards", open, card("Ready"));
    await measure("waits", "reload", () => page.reload({ waitUntil: "commit" }), card("Ready"));
    await measure("waits", "open a task", click(card("Ready")), ".task");
    await measure("waits", "move it", click("button:text('Claim')"), card("In progress"));
    await page.keyboard.press("Escape");
    coppice(dir, "release", task.id);
    await measure("delays", "another process's change", () => {}, card("Ready"));
    await measure("delays", "a hand edit", edit, card("Ready"), title);
    await measure("waits", "search", () => page.fill("[type=search]", title), '[aria-label="Done"] h2', "Done 0");
    await measure("waits", "open the plan", click("a:text('Plan')"), ".branch");
    return round;
  } finally {
    await page.close();
    board.kill();
  }
}
