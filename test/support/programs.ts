import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";

const MAC_BROWSERS = ["Chromium", "Google Chrome"].map((name) => `/Applications/${name}.app/Contents/MacOS/${name}`);

/** Debian and Homebrew keep each version of PostgreSQL in a folder of its own, off `PATH`. */
const POSTGRES_HOMES = ["/usr/lib/postgresql", "/opt/homebrew/opt", "/usr/local/opt"];

/** The path of Chromium, or else of Chrome. */
export function findChromium(): string | undefined {
  return [...["chromium", "chromium-browser", "google-chrome"].flatMap(onPath), ...MAC_BROWSERS].find(existsSync);
}

/** The folder of PostgreSQL's programs. One with only the clients, as Homebrew's libpq is, does not count. */
export function findPostgres(): string | undefined {
  const installed = POSTGRES_HOMES.filter(existsSync).flatMap((home) =>
    readdirSync(home).map((name) => join(home, name, "bin/postgres")),
  );
  const isWhole = (folder: string) => ["initdb", "postgres"].every((name) => existsSync(join(folder, name)));
  return [...onPath("postgres"), ...installed].map(dirname).find(isWhole);
}

/** Installs Node 24 from npm, unless it is there already, and returns the program's path. */
export function installNode24(): string {
  const dir = join(import.meta.dirname, "../../.cache/node-24");
  const machine = `${process.platform}-${process.arch}`;
  // The `node` package chooses among these in an install script, which npm 12 does not run.
  const name = machine === "darwin-arm64" ? `node-bin-${machine}` : `node-${machine}`;
  const node = join(dir, "node_modules", name, "bin/node");
  if (!existsSync(node)) {
    mkdirSync(dir, { recursive: true });
    const flags = ["--ignore-scripts", "--no-audit", "--no-fund", "--prefix", dir];
    execFileSync("npm", ["install", ...flags, `${name}@24`], { cwd: dir, stdio: "pipe" });
  }
  return node;
}

function onPath(program: string): string[] {
  return (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, program));
}
