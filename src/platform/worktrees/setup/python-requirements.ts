import { existsSync, readdirSync, readFileSync } from "node:fs";
import { isAbsolute, join, resolve } from "node:path";
import { parse as parseToml } from "smol-toml";
import { readManifest } from "./step.ts";

interface PyProject {
  project: { dependencies?: string[]; "optional-dependencies"?: Record<string, string[]>; dynamic?: string[] };
  "dependency-groups": Record<string, unknown[]>;
  "build-system": { requires?: unknown[] };
}

/** A package in a virtual environment. */
interface Installed {
  name: string;
  /** The names of the packages that it cannot do without. */
  needs: string[];
  /** The folder that it was installed from, if it was. */
  source: string | undefined;
  modules(): string[];
}

export const TEST_EXTRAS = ["test", "tests", "testing"];

export function readPyProject(project: string): Partial<PyProject> {
  return readManifest<PyProject>(join(project, "pyproject.toml"), parseToml);
}

/** The arguments for pip that give a project what it needs to run and be tested. */
export function requirementsIn(project: string, wanted = TEST_EXTRAS): string[] {
  const {
    project: { dependencies = [], "optional-dependencies": extras = {} } = {},
    "dependency-groups": groups = {},
  } = readPyProject(project);
  const optional = wanted.flatMap((name) => [extras[name] ?? [], groups[name] ?? []].flat());
  const listed = [dependencies, optional]
    .flat()
    .filter((each) => typeof each === "string" && !each.startsWith("-")) as string[];
  return existsSync(join(project, "requirements.txt")) ? [...listed, "-r", join(project, "requirements.txt")] : listed;
}

/** What it takes to build each of a uv workspace's own packages. */
export function buildRequirementsIn(workspace: string): string[][] {
  const { folders = [] } = readManifest<{ folders: string[] }>(join(workspace, "uv.lock"), (text) => ({
    folders: text.match(/(?<=^source = \{ (?:editable|directory) = ")[^"]+/gm) ?? [],
  }));
  return (
    folders
      .map((folder) => [readPyProject(join(workspace, folder))["build-system"]?.requires ?? []].flat().map(String))
      .filter((wanted) => wanted.length > 0)
      // Hatchling asks for this only once it runs.
      .map((wanted) => (wanted.map(nameIn).includes("hatchling") ? [...wanted, "editables"] : wanted))
  );
}

/** The modules in `packages` of dependencies that the worktree no longer lists, unless another package needs them. */
export function removedModules(checkout: string, worktree: string, packages: string): string[] {
  const installed = installedIn(packages);
  const kept = namesIn(worktree);
  const removed = [...namesIn(checkout), ...droppedSinceInstall(checkout, worktree, installed)].filter(
    (name) => !kept.includes(name),
  );
  const needed = installed
    .filter(({ name, source }) => source === undefined && !removed.includes(name))
    .flatMap(({ needs }) => needs);
  const gone = installed.filter(({ name }) => removed.includes(name) && !needed.includes(name));
  return [...new Set(gone.flatMap((each) => each.modules()))];
}

/** Once a removal has landed, only the record of the project's own install still shows it. */
function droppedSinceInstall(checkout: string, worktree: string, installed: Installed[]): string[] {
  const { project, "dependency-groups": groups } = readPyProject(worktree);
  // Then the list is somewhere that only the build can read.
  if (!project || `${project.dynamic}`.includes("dependencies")) return [];
  const listed = namesIn(worktree, Object.keys({ ...project["optional-dependencies"], ...groups }));
  const own = installed.find(({ source }) => source === resolve(checkout));
  return own?.needs.filter((name) => !listed.includes(name)) ?? [];
}

function installedIn(packages: string): Installed[] {
  return readdirSync(packages)
    .filter((info) => info.endsWith(".dist-info"))
    .map((info) => {
      const path = (file: string) => join(packages, info, file);
      const find = (file: string, pattern: RegExp) =>
        (existsSync(path(file)) && readFileSync(path(file), "utf8").match(pattern)) || [];
      return {
        name: nameIn(info.replace(/-[^-]+\.dist-info$/, "")),
        needs: find("METADATA", /(?<=^Requires-Dist: )(?!.*extra *==).*/gm).map(nameIn),
        source: readManifest<{ folder: string }>(path("direct_url.json"), parseSource).folder,
        modules: () => find("RECORD", /^[a-z]\w*(?=\/__init__\.py,|\.py,)/gim),
      };
    });
}

function parseSource(text: string): { folder?: string } {
  const { url, dir_info } = JSON.parse(text);
  return dir_info ? { folder: resolve(decodeURIComponent(new URL(url).pathname)) } : {};
}

function namesIn(project: string, extras?: string[]): string[] {
  return requirementsIn(project, extras)
    .flatMap((each) => (isAbsolute(each) ? readFileSync(each, "utf8").split("\n") : each))
    .map(nameIn);
}

function nameIn(requirement: string): string {
  return (/^[\w.-]+/.exec(requirement.trim())?.[0] ?? "").toLowerCase().replace(/[-_.]+/g, "_");
}
