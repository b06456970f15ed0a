import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { git, QUIETLY, tryGit } from "../git/git.ts";
import { commonDirOf, gitDirOf } from "../git/repository.ts";
import type { Checkout } from "./checkout.ts";

/** An entry of `.gitmodules`. */
export interface Declaration {
  name: string;
  url?: string;
  update?: string;
}

/** By path, as the checkout's files have them now. */
export async function declaredSubmodules(checkout: Checkout): Promise<Map<string, Declaration>> {
  const file = join(checkout.path, ".gitmodules");
  const listed = existsSync(file) ? (await checkout.tryGit(["config", "--file", file, "--list", "-z"])).stdout : "";
  const byName = new Map<string, Declaration & { path?: string }>();
  for (const [, name = "", key = "", value] of listed.matchAll(
    /submodule\.([^\n\0]+)\.(path|url|update)\n([^\0]*)\0/g,
  )) {
    byName.set(name, { ...byName.get(name), name, [key]: value });
  }
  return new Map([...byName.values()].map((declaration) => [declaration.path ?? "", declaration]));
}

/** The commit that the checkout's index pins each submodule to, by path. */
export async function pinnedCommits(checkout: Checkout): Promise<Map<string, string>> {
  const entries = (await checkout.git(["ls-files", "--stage", "-z"])).matchAll(/(?<=^|\0)160000 (\w+) \d\t([^\0]+)/g);
  return new Map([...entries].map(([, commit = "", path = ""]) => [path, commit]));
}

/** Has `fill` check out each submodule, at any depth. Returns those whose commits could not be found, which stay empty. */
export async function fillSubmodules(
  parent: Checkout,
  sources: SubmoduleSources,
  fill: (submodule: Checkout, commit: string) => Promise<void>,
): Promise<string[]> {
  const pinned = await pinnedCommits(parent);
  const declared = pinned.size > 0 ? await declaredSubmodules(parent) : new Map<string, Declaration>();
  for (const path of parent.submodulePaths())
    if (!pinned.has(path)) rmSync(parent.submodule(path).records, { recursive: true, force: true });

  const missing: string[] = [];
  for (const [path, commit] of pinned) {
    const submodule = parent.submodule(path);
    const source = await sources.find(parent, path, commit, declared.get(path));
    if (!source)
      for (const folder of [submodule.path, submodule.records]) rmSync(folder, { recursive: true, force: true });
    submodule.attach(source ?? (await sources.store(submodule.prefix)));
    if (source) {
      await fill(submodule, commit);
      missing.push(...(await fillSubmodules(submodule, sources, fill)));
    } else if (declared.has(path) && declared.get(path)?.update !== "none") missing.push(parent.prefix + path);
  }
  return missing;
}

/** Finds a repository for each submodule: the user's own if that has the commit, and otherwise one that Coppice keeps. */
export class SubmoduleSources {
  readonly #root: string;
  readonly #stateDir: string;
  /** Several worktrees ask at once, and a server that is away is not asked again for each attempt. */
  readonly #fetches = new Map<string, Promise<unknown>>();

  constructor(root: string, stateDir: string) {
    this.#root = root;
    this.#stateDir = stateDir;
  }

  /** Undefined if the commit is nowhere to be had. */
  async find(parent: Checkout, path: string, commit: string, declared?: Declaration): Promise<string | undefined> {
    const { prefix } = parent.submodule(path);
    const name = declared?.name.includes("..") ? undefined : declared?.name;
    const theirs = [gitDirOf(join(this.#root, prefix)), name && join(parent.source, "modules", name)];
    const candidates = [...theirs, this.#storePath(prefix)].flatMap((gitDir) =>
      gitDir && existsSync(gitDir) ? commonDirOf(gitDir) : [],
    );
    for (const source of candidates) if (await hasCommit(source, commit)) return source;
    if (!declared?.url || declared.update === "none") return undefined;

    const key = `${commit} ${prefix}`;
    if (!this.#fetches.has(key)) this.#fetches.set(key, this.#fetch(parent, prefix, commit, declared));
    await this.#fetches.get(key);
    return (await hasCommit(this.#storePath(prefix), commit)) ? this.#storePath(prefix) : undefined;
  }

  /** Coppice's own repository for the submodule at this path, made if need be. */
  async store(prefix: string): Promise<string> {
    const store = this.#storePath(prefix);
    if (existsSync(join(store, "objects"))) return store;
    const format = await git(this.#root, ["rev-parse", "--show-object-format"]);
    await tryGit(this.#root, ["init", "--quiet", "--bare", "--template=", `--object-format=${format}`, store]);
    return store;
  }

  async #fetch(parent: Checkout, prefix: string, commit: string, { name, url = "" }: Declaration): Promise<void> {
    const store = await this.store(prefix);
    const setting = async (key: string) => (await parent.tryGit(["config", "--get", key])).stdout;
    const base = (await setting("remote.origin.url")) || join(this.#root, parent.prefix);
    const inStore = (...args: string[]) =>
      // As `git submodule` does: the address comes from the repository, so the user's rules on protocols apply.
      tryGit(store, [`--git-dir=${store}`, ...QUIETLY, ...args], { env: { GIT_PROTOCOL_FROM_USER: "0" } });
    await inStore(
      "config",
      "--",
      "remote.origin.url",
      (await setting(`submodule.${name}.url`)) || resolveUrl(url, base),
    );
    await inStore("fetch", "--quiet", "origin", "+refs/heads/*:refs/remotes/origin/*");
    if (!(await hasCommit(store, commit)))
      await inStore("fetch", "--quiet", "origin", `${commit}:refs/pinned/${commit}`);
  }

  #storePath(prefix: string): string {
    return join(this.#stateDir, "submodules", encodeURIComponent(prefix.slice(0, -1)));
  }
}

async function hasCommit(gitDir: string, commit: string): Promise<boolean> {
  return (await tryGit(gitDir, [`--git-dir=${gitDir}`, "cat-file", "-e", `${commit}^{tree}`])).ok;
}

/** An address that begins with `./` or `../` is relative to the parent repository's. */
function resolveUrl(url: string, base: string): string {
  const [, steps = "", rest] = /^((?:\.\.?\/)*)(.*)$/.exec(url) ?? [];
  if (steps === "") return url;
  const levels = steps.match(/\.\./g) ?? [];
  return levels.reduce((folder) => folder.replace(/[^/:]*\/$/, ""), base.replace(/\/*$/, "/")) + rest;
}
