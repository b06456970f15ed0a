import { join } from "node:path";
import { coppice, exec, median, newProject, peakMemory, report, syntheticBacklog, time } from "./support.ts";

const PATHS = {
  coppice: "tasks.jsonl",
  beads: ".beads",
  backlog: "backlog",
  taskmaster: ".taskmaster",
  tk: ".tickets",
};

/** Backlog.md takes about this many times `node -e 0` to list 10,000 tasks once. */
const PEER_LISTING = 150;

export function run(): void {
  const small = syntheticBacklog(10_000, ...Object.keys(PATHS));
  const large = syntheticBacklog(100_000, "coppice");
  const pathOf = (dir: string, format: keyof typeof PATHS) => join(dir, format, PATHS[format]);
  const node = () => median(Array.from({ length: 9 }, () => time(() => exec(".", process.execPath, "-e", "0"))));
  const timeImport = (path: string, project = newProject()) => time(() => coppice(project, "import", path));

  for (const format of Object.keys(PATHS) as (keyof typeof PATHS)[]) {
    const ratio = timeImport(pathOf(small, format)) / node();
    report(`10,000 tasks from ${format}, against node -e 0`, ratio, "x", format === "beads" ? PEER_LISTING : undefined);
  }

  const project = newProject();
  report("10,000 tasks from beads, peak memory", peakMemory(project, "import", pathOf(small, "beads")), " MB", 400);
  report("The same again, against node -e 0", timeImport(pathOf(small, "beads"), project) / node(), "x");

  const before = timeImport(pathOf(small, "coppice"));
  const hundredThousand = timeImport(pathOf(large, "coppice"));
  const tenThousand = (before + timeImport(pathOf(small, "coppice"))) / 2;
  report("10,000 exported tasks", tenThousand / 1000, " s");
  report("100,000 exported tasks", hundredThousand / 1000, " s");
  report("100,000 against 10,000", hundredThousand / tenThousand, "x", 12);
}
