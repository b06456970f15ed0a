import { FORMATS, type Format, writeBacklog } from "./backlog/formats.ts";
import { report, timed } from "./report.ts";
import { coppice, median, newProject, peakMemory, time, timeOfNode } from "./support.ts";

/** Backlog.md takes about this many times `node -e 0` to list 10,000 tasks once. */
const PEER_LISTING = 150;

export function run(): void {
  const timeImport = (path: string, project = newProject()) => time(() => coppice(project, "import", path));
  const reportRatio = (what: string, ms: number, target?: number) =>
    report(timed(what, ms), ms / median(Array.from({ length: 9 }, () => timeOfNode())), "x node", target);

  for (const format of Object.keys(FORMATS) as Format[]) {
    const ms = timeImport(writeBacklog(10_000, format));
    reportRatio(`10,000 tasks from ${format}`, ms, format === "beads" ? PEER_LISTING : undefined);
  }

  const [project, beads] = [newProject(), writeBacklog(10_000, "beads")];
  report("10,000 tasks from beads, peak memory", peakMemory(project, ["import", beads]), " MB", 400);
  reportRatio("The same again", timeImport(beads, project));

  const [small, large] = [writeBacklog(10_000), writeBacklog(100_000)];
  const before = timeImport(small);
  const hundredThousand = timeImport(large);
  const tenThousand = (before + timeImport(small)) / 2;
  report("10,000 exported tasks", tenThousand / 1000, " s");
  report("100,000 exported tasks", hundredThousand / 1000, " s");
  report("100,000 against 10,000", hundredThousand / tenThousand, "x", 12);
}
