import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, delimiter, dirname, isAbsolute, join } from "node:path";
import { isWithin } from "../../model/text.ts";
import { existing, realPathOf } from "./access.ts";
import { accountsHome, expandPath, MOVING_VARIABLES, usersPath } from "./user-home.ts";

/** What version managers and installers keep in the home folder, apart from the folders that they put on `PATH`. */
const TOOLS_AT_HOME = [
  ...[".rustup", ".nvm", ".pyenv", ".rbenv", ".rvm", ".asdf", ".sdkman", ".volta", ".gem", ".nix-profile", "sdk"],
  ...[".tool-versions", ".node-version", ".python-version", ".fonts", ".local/lib", ".local/pipx", "Library/Python"],
  ...["mise", "fnm", "gem", "pipx", "fonts", "uv/python", "uv/tools", "pypoetry"].map((name) => `.local/share/${name}`),
];
const TOOLS_IN_CHECKOUT = ["node_modules", ".venv", "venv"];

/** Variables that name libraries, browsers or certificates. */
const SEARCH_VARIABLE =
  /^((NODE_|PYTHON|CLASS|GEM_|PKG_CONFIG_|(DY)?LD_LIBRARY_|LIBRARY_|C)PATH|(RUBY|PERL5?)LIB|NODE_OPTIONS|PIP_FIND_LINKS)$|(CA_CERTS|SSL_CERT_(FILE|DIR)|PIP_CERT|CA_BUNDLE|CAINFO|cafile|EXECUTABLE_PATH|CHROME_(BIN|PATH))$/;
/** Such as `JAVA_HOME`. These count only if their folder looks like an installation. */
const INSTALLATION_VARIABLE = /(_HOME|ROOT|_PREFIX)$/;
/** All that is opened of a tool's own folder, such as `~/.fly`, whose other files may hold its login. */
const PARTS_OF_A_TOOL = [
  "bin",
  "lib",
  "libexec",
  "share",
  "versions",
  "installs",
  "toolchains",
  "install",
  "pyvenv.cfg",
];
const ABSOLUTE_PATH =
  /(?<=^|[\s=:(])(?:"((?:\/|\$\{?HOME\}?\/)[^"\n]*)"|'(\/[^'\n]*)'|((?:\/|~\/|\$\{?HOME\}?\/)[^\s"'`;&|()<>,:]+))/g;
const SCRIPT = /\.([cm]?[jt]s|py|rb|sh|pl|jar)$/;
const MOST_WRAPPER_BYTES = 4096;

/** Finds the programs that the user has installed in folders that the sandbox hides. */
export class InstalledTools {
  readonly #hidden: string[];
  readonly #checkouts: string[];
  /** Folders that hold much else besides a tool, and so are never opened for one. */
  readonly #shared: string[];

  constructor(hidden: string[], checkouts: string[]) {
    this.#hidden = hidden;
    this.#checkouts = checkouts;
    const common = [".local", ".local/state", "Library", "Documents", "Desktop", "Downloads"];
    this.#shared = existing([...hidden, ...common.map((name) => join(homedir(), name))]);
  }

  /** Paths are as the user spells them, and so may lead through links. */
  all(): string[] {
    const inCheckouts = this.#checkouts.flatMap((checkout) => TOOLS_IN_CHECKOUT.map((name) => join(checkout, name)));
    const environments = [process.env.VIRTUAL_ENV ?? [], inCheckouts].flat().map((folder) => join(folder, "bin"));
    const bins = [...new Set([...(process.env.PATH ?? "").split(delimiter), ...environments])].filter(isAbsolute);
    const valuesOf = (pattern: RegExp) =>
      Object.entries(process.env).flatMap(([name, value = ""]) =>
        pattern.test(name) && !MOVING_VARIABLES.includes(name) ? value : [],
      );
    // Whatever leads to the checkout's source is led to the worktree instead.
    const isSource = (path: string) =>
      this.#checkouts.some((checkout) => isWithin(path, [checkout]) && !path.startsWith(`${checkout}/.`));
    const onSearchPaths = [
      ...bins.filter(existsSync).flatMap((bin) => [...this.#around(bin), ...this.#ledToFrom(bin)]),
      ...valuesOf(SEARCH_VARIABLE).flatMap((value) => this.namedBy(value)),
      ...valuesOf(INSTALLATION_VARIABLE)
        .filter(isAbsolute)
        .flatMap((folder) => this.#around(join(folder, "bin"))),
    ];
    return [
      ...TOOLS_AT_HOME.flatMap((path) => [usersPath(path), join(accountsHome(), path)]),
      ...inCheckouts,
      ...[process.execPath, import.meta.filename].flatMap((program) => this.installationOf(program)),
      ...onSearchPaths.filter((path) => !isSource(path)),
    ].filter((path) => existsSync(path) && !this.#isShared(path));
  }

  /** The files and folders that a command of the user's names by their full paths, and what the programs among them need. */
  namedBy(command: string): string[] {
    return pathsIn(command)
      .flatMap((path) => (isProgram(path) ? this.installationOf(path) : path))
      .filter((path) => !this.#isShared(path));
  }

  /** A program, with the files beside it that it may load. */
  installationOf(program: string): string[] {
    const real = realPathOf(program);
    const packages = /^.*?\/node_modules(?=\/)/.exec(real)?.[0];
    if (packages) return [program, packages];
    if (isWithin(real, this.#checkouts) && real !== import.meta.filename) return [program];
    const folder = dirname(real);
    return [program, ...this.#around(folder), ...packagesAbove(folder)].filter((path) => !this.#isShared(path));
  }

  /** A folder of programs, with the rest of the installation that it belongs to. A project's own `bin` belongs to none. */
  #around(bin: string): string[] {
    const parent = dirname(bin);
    const has = (name: string) => existsSync(join(parent, name));
    if (!/^(s?bin|shims|condabin)$/.test(basename(bin)) || this.#isShared(parent)) return [bin];
    // A version manager is often a clone, and needs all its files to choose a version.
    if (has("shims")) return [parent];
    if (has(".git")) return [bin];
    return has("lib") && !basename(parent).startsWith(".")
      ? [parent]
      : [bin, ...PARTS_OF_A_TOOL.map((name) => join(parent, name)).filter(existsSync)];
  }

  /** Programs on `PATH` are often links or short scripts that lead elsewhere. */
  #ledToFrom(bin: string): string[] {
    const isUsers = isWithin(realPathOf(bin), this.#hidden) || !/^\/(usr\/)?s?bin$/.test(bin);
    const entries = isUsers && statSync(bin).isDirectory() ? readdirSync(bin) : [];
    const programs = entries.map((name) => join(bin, name)).flatMap((path) => [path, ...startedBy(path)]);
    const folder = realPathOf(bin);
    return [...new Set(programs)].flatMap((path) => {
      const real = realPathOf(path);
      if (dirname(real) === folder) return [];
      return isWithin(real, this.#hidden) ? this.installationOf(path) : path;
    });
  }

  #isShared(path: string): boolean {
    const real = realPathOf(path);
    return this.#shared.includes(real) || isWithin(homedir(), [real]);
  }
}

function pathsIn(text: string): string[] {
  const paths = [...text.matchAll(ABSOLUTE_PATH)].flatMap(([, double, single, bare]) => {
    // Where a variable or a pattern chooses the file, its folder is meant.
    const path = expandPath(double ?? single ?? bare ?? "").replace(/\/[^/]*[$*].*/, "");
    // Quotes may hold a path with a space in it, or a whole command.
    return existsSync(path) ? path : pathsIn(bare ? "" : (double ?? single ?? ""));
  });
  return [...new Set(paths)];
}

function isProgram(path: string): boolean {
  const stats = statSync(path);
  return stats.isFile() && ((stats.mode & 0o111) !== 0 || SCRIPT.test(path));
}

/** The interpreter of a short script, and the programs that it hands over to. */
function startedBy(path: string): string[] {
  try {
    const text = statSync(path).size <= MOST_WRAPPER_BYTES && isProgram(path) ? readFileSync(path, "utf8") : "";
    const lines = text.startsWith("#!") ? text.match(/(?<=^#!).*|(?<=\bexec\b).*/gm) : [];
    return pathsIn(lines?.join("\n") ?? "").filter(isProgram);
  } catch {
    // A broken link, or a program that may be run and not read.
    return [];
  }
}

/** The nearest folder in which a script here would find packages. */
function packagesAbove(folder: string): string[] {
  const packages = join(folder, "node_modules");
  if (existsSync(packages)) return [packages];
  return folder === dirname(folder) ? [] : packagesAbove(dirname(folder));
}
