import { execFile } from "node:child_process";
import { existsSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { promisify } from "node:util";
import { shellWords } from "../../../model/text.ts";
import { removeFolder } from "../../store/remove-folder.ts";
import { isBehindLink } from "../file-stats.ts";
import { besideWorktree } from "../places.ts";
import {
  buildRequirementsIn,
  readPyProject,
  removedModules,
  requirementsIn,
  TEST_EXTRAS,
} from "./python-requirements.ts";
import type { SetupPlan, SetupStep, Site } from "./step.ts";

const MANIFESTS =
  /(^|\/)(pyproject\.toml|setup\.(py|cfg)|(uv|poetry)\.(lock|toml)|requirements[\w.-]*\.txt|\.python-version)$/;
/** An editable install compiles these, so it is out of date when one changes. */
const COMPILED = /\.(c|cc|cpp|h|pyx|pxd|rs)$/;
/** Whatever the user's settings say, both the set-up and an agent install into the worktree's `.venv`. */
const OWN_ENVIRONMENT = {
  UV_PROJECT_ENVIRONMENT: ".venv",
  UV_LINK_MODE: "copy",
  POETRY_VIRTUALENVS_CREATE: "true",
  POETRY_VIRTUALENVS_IN_PROJECT: "true",
};

/** With uv or Poetry, an environment is made from the lock file. Otherwise the user's own is used, through one that borrows it. */
export function pythonPlan(site: Site, folder: string): SetupPlan | undefined {
  const has = (file: string) => site.files.has(folder + file);
  const tool = ["uv", "poetry"].find((name) => has(`${name}.lock`) && site.has(name));
  if (!tool) return borrowedEnvironment(site, folder, true);

  const extras = Object.keys(readPyProject(join(site.path, folder)).project?.["optional-dependencies"] ?? {})
    .filter((name) => [...TEST_EXTRAS, "dev"].includes(name))
    .map((name) => ` ${tool === "uv" ? "--extra" : "--extras"} ${name}`);
  const venv = join(site.path, folder, ".venv");
  const name = `${tool === "uv" ? "uv sync --locked" : "poetry install"}${extras.join("")}`;
  // Poetry would install into whichever environment is active.
  const command = `env -u VIRTUAL_ENV -u CONDA_PREFIX POETRY_NO_INTERACTION=1 ${name}`;
  const dependsOn = (path: string) => path.startsWith(folder) && (MANIFESTS.test(path) || COMPILED.test(path));
  const download = tool === "uv" && uvDownload(site, folder, extras.join(""), command);
  return {
    steps: [{ name, folder, command, dependsOn, ...(download && { download }) }],
    bins: [join(venv, "bin")],
    env: { ...OWN_ENVIRONMENT, VIRTUAL_ENV: venv },
  };
}

/** The lock file leaves out what builds the project itself, and uv takes that from its cache only when offline. */
function uvDownload({ root, files }: Site, folder: string, extras: string, install: string): SetupStep["download"] {
  const locked = `UV_PROJECT_ENVIRONMENT=.venv uv sync --frozen --no-install-workspace --no-build${extras}`;
  // Each goes into an empty environment, since starting Python in a filled one runs its packages' `.pth` files.
  const fetchBuilder = (wanted: string[]) =>
    `rm -rf .venv && uv venv .venv && uv pip install --no-build --python .venv -- ${shellWords(...wanted)}`;
  const builders = () => new Set(buildRequirementsIn(join(root, folder)).map(fetchBuilder));
  return {
    // The locked packages may be enough, so only they must arrive.
    command: () => [`${locked} || exit`, ...builders(), "true"].join("\n"),
    files: [...files].filter((path) => path.startsWith(folder) && MANIFESTS.test(path)),
    installCommand: `${install} || ${install} --offline`,
  };
}

/** The virtual environment that is active, or else the one beside the project. */
export function virtualEnvironmentOf(project: string, isTop = true): string | undefined {
  const candidates = [isTop && process.env.VIRTUAL_ENV, join(project, ".venv"), join(project, "venv")];
  return candidates.flatMap((path) => path || []).find((path) => existsSync(join(path, "pyvenv.cfg")));
}

/**
 * An empty environment that sees the packages of the user's. Whatever is installed goes into it, so neither the
 * work's new dependencies nor an agent's `pip install` change theirs. Without `isWhole`, the user's `setup` installs.
 */
export function borrowedEnvironment(site: Site, folder: string, isWhole: boolean): SetupPlan | undefined {
  const theirs = virtualEnvironmentOf(join(site.root, folder), folder === "");
  if (!theirs) return undefined;
  const place = relative(site.root, theirs);
  // At the same place, a check that names `.venv/bin/pytest` finds it.
  const hasPlace = isWhole && !place.startsWith("..") && !isBehindLink(site.path, place);
  const ours = hasPlace
    ? join(site.path, place)
    : join(besideWorktree(site.path).environments, `${encodeURIComponent(folder)}venv`);
  const command = async () => {
    const project = join(site.path, folder);
    const hidden = isWhole ? removedModules(join(site.root, folder), project, packagesOf(theirs)) : [];
    await borrow(theirs, ours, site.redirect, hidden);
    const wanted = isWhole ? requirementsIn(project) : [];
    const pip = existsSync(join(theirs, "bin/pip"))
      ? [join(ours, "bin/python"), "-m", "pip"]
      : site.has("uv") && ["uv", "pip"];
    return pip && wanted.length > 0
      ? `VIRTUAL_ENV=${shellWords(ours)} ${shellWords(...pip, "install", "--quiet", ...wanted)}`
      : undefined;
  };
  const step = {
    name: `pip install, on top of ${theirs}`,
    folder,
    command,
    dependsOn: (path: string) => MANIFESTS.test(path),
  };
  return { steps: [step], bins: [join(ours, "bin")], env: { VIRTUAL_ENV: ours } };
}

async function borrow(theirs: string, ours: string, redirect: string, hidden: string[]): Promise<void> {
  const seesSystem = /^include-system-site-packages *= *true/im.test(readFileSync(join(theirs, "pyvenv.cfg"), "utf8"));
  const flags = ["--without-pip", ...(seesSystem ? ["--system-site-packages"] : [])];
  // Python's own `--clear` would empty whatever a link here leads to.
  await removeFolder(ours);
  await promisify(execFile)(join(theirs, "bin/python"), ["-I", "-m", "venv", ...flags, ours]);
  const [own, borrowed, script, names] = [packagesOf(ours), packagesOf(theirs), redirect, hidden].map((value) =>
    JSON.stringify(value),
  );
  const start = [
    "import site, sys",
    `before = list(sys.path); site.addsitedir(${borrowed})`,
    // Python 3.15 has added the system's packages by now, and those must stay last.
    `at = before.index(${own}) + 1 if ${own} in before else len(before)`,
    "sys.path[:] = before[:at] + sys.path[len(before):] + before[at:]",
    `exec(open(${script}).read(), {}); sys.modules.update(dict.fromkeys(${names}))`,
  ];
  writeFileSync(join(packagesOf(ours), "coppice.pth"), `${start.join("; ")}\n`);

  for (const name of readdirSync(join(theirs, "bin"))) {
    const [from, to] = [join(theirs, "bin", name), join(ours, "bin", name)];
    const stats = statSync(from, { throwIfNoEntry: false });
    if (existsSync(to) || !stats?.isFile()) continue;
    // A script names the interpreter that it was installed for.
    const text = stats.size < 20_000 ? readFileSync(from, "utf8") : "";
    if (text.startsWith("#!"))
      writeFileSync(
        to,
        text.replaceAll(`${theirs}/bin/`, () => `${ours}/bin/`),
        { mode: 0o755 },
      );
    else symlinkSync(from, to);
  }
}

function packagesOf(venv: string): string {
  return join(
    venv,
    "lib",
    readdirSync(join(venv, "lib")).find((name) => /^(python|pypy)/.test(name)) ?? "",
    "site-packages",
  );
}
