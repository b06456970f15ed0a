import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";

const CACHE = join(import.meta.dirname, "../../.cache/projects");
const PYTHON_TOOLS = ["python=3.12", "pytest=9.1.1", "setuptools=84.0.0", "uv=0.12.21", "poetry=2.5.1"];

/** Installs a program from npm, unless it is there already, and returns its folder for `PATH`. */
export function fromNpm(name, version) {
  const dir = join(CACHE, `${name.replace("/", "-")}-${version}`);
  if (!existsSync(dir)) {
    mkdirSync(CACHE, { recursive: true });
    const partial = mkdtempSync(`${dir}-`);
    const flags = ["--ignore-scripts", "--no-audit", "--no-fund", "--prefix", partial];
    execFileSync("npm", ["install", ...flags, `${name}@${version}`], { cwd: partial, stdio: "pipe" });
    renameSync(partial, dir);
  }
  return join(dir, "node_modules/.bin");
}

/** The same for Python and its tools, from conda-forge. They know their own path, so they cannot be moved into place. */
export function pythonTools(name = "python", packages = PYTHON_TOOLS) {
  const dir = join(CACHE, name);
  const record = join(dir, "installed");
  if (!existsSync(record) || readFileSync(record, "utf8") !== `${packages}`) {
    rmSync(dir, { recursive: true, force: true });
    execFileSync("micromamba", ["create", "-y", "-q", "-p", dir, "-c", "conda-forge", ...packages], {
      stdio: "pipe",
    });
    writeFileSync(record, `${packages}`);
  }
  return join(dir, "bin");
}

export function pathWith(...folders) {
  return [...folders, process.env.PATH].join(delimiter);
}

// The `bun` package chooses among these in an install script.
export const BUN = `@oven/bun-${process.platform}-${process.arch.replace("arm64", "aarch64")}`;

/** These managers do not read all of npm's settings, so they are told how it reaches its registry. */
export function withManager(folder) {
  const { registry, cafile } = JSON.parse(execFileSync("npm", ["config", "list", "--json"], { encoding: "utf8" }));
  return {
    PATH: pathWith(folder),
    npm_config_registry: registry,
    YARN_NPM_REGISTRY_SERVER: registry,
    NODE_EXTRA_CA_CERTS: cafile ?? undefined,
  };
}
