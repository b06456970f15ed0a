import { cpSync, lstatSync, readFileSync, realpathSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { LIMITS } from "../src/model/limits.ts";
import { splitNul } from "../src/platform/git/git.ts";
import { isProgram, languageOf } from "../src/tracking/anchors/syntax/languages.ts";
import { parse } from "../src/tracking/anchors/syntax/parser.ts";
import { report, timed } from "./report.ts";
import { coppice, exec, median, newProject, peakMemory, time } from "./support.ts";

const FILES = 5000;
const BUNDLE_BYTES = 50_000;

/** Indexes the repository that BENCH_REPOSITORY names or, with none, the sources of this package's dependencies. */
export async function run(): Promise<void> {
  const dir = newProject();
  const repository = process.env.BENCH_REPOSITORY;
  if (repository) {
    const archive = join(dir, ".git/sources.tar");
    exec(repository, "git", "archive", "--output", archive, "HEAD");
    exec(dir, "tar", "-xf", archive);
  } else {
    copyDependencies(dir);
  }
  exec(dir, "git", "add", "-A");

  const start = performance.now();
  for (const path of splitNul(exec(dir, "git", "ls-files", "-z")).map((file) => join(dir, file))) {
    const language = languageOf(path);
    if (language && statSync(path).size <= LIMITS.parsedSourceBytes) {
      await parse(language, readFileSync(path, "utf8"), () => {});
    }
  }
  const parsing = performance.now() - start;

  let megabytes = 0;
  const indexing = time(() => {
    megabytes = peakMemory(dir, ["hub", "index"]);
  });
  const again = median([1, 2, 3].map(() => time(() => coppice(dir, "hub", "index"))));
  const { files, symbols } = JSON.parse(coppice(dir, "hub", "status", "--json"));
  report("files indexed", files, "", { atLeast: FILES });
  report("symbols indexed", symbols, "");
  report("merely parsing them", parsing / 1000, " s");
  report(timed("hub index", indexing), indexing / parsing, "x parsing", 3);
  report("hub index, peak memory", megabytes, " MB", 1024);
  report(timed("hub index again, nothing changed", again), again / indexing, "x the first", 0.05);
}

/** As many times as it takes to have enough files, and without the bundles. */
function copyDependencies(dir: string): void {
  let files = 0;
  const filter = (path: string) => {
    const stats = lstatSync(path);
    if (stats.isDirectory()) return !basename(path).startsWith(".");
    return stats.isFile() && isProgram(languageOf(path)) && stats.size < BUNDLE_BYTES && ++files <= FILES;
  };
  const dependencies = realpathSync(join(import.meta.dirname, "../node_modules"));
  for (let copy = 0; files < FILES; copy++)
    cpSync(dependencies, join(dir, `vendor${copy}`), { recursive: true, filter });
}
