import { spawn } from "node:child_process";
import { once } from "node:events";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { Repo, scratch } from "../support/repo.ts";
import { expectRun, inFreshClone, installedProject, shell } from "./story.ts";
import { pathWith, pythonTools } from "./tools.ts";

const CODE = "src/sample/__init__.py";

const PYPROJECT = `[build-system]
requires = ["setuptools"]
build-backend = "setuptools.build_meta"

[project]
name = "sample"
version = "1.0"
requires-python = ">=3.12"
dependencies = ["two"]

[project.optional-dependencies]
test = ["pytest"]
`;

const FILES = {
  ".gitignore": ".venv\n__pycache__\n*.egg-info\n",
  "pyproject.toml": PYPROJECT,
  [CODE]: "import two\n\ndef double(n):\n    return n * two.VALUE\n",
  "tests/test_sample.py": "from sample import double\n\ndef test_double():\n    assert double(2) == 4\n",
};

const CHECK = `.venv/bin/python -m pytest; .venv/bin/python -c 'import sample; print(sample.sixty.VALUE)'`;

function changes(add, remove) {
  return {
    right: `echo 'HALF = 0.5' >> ${CODE}`,
    breaks: { command: `echo 'def double(n): return 5' >> ${CODE}`, failsWith: /assert 5 == 4/ },
    adds: `${add}; echo 'import sixty' >> ${CODE}`,
    removes: { command: remove, failsWith: /ModuleNotFoundError.*two/ },
  };
}

/** An environment with Python and this manager on `PATH`, and with a package index that stands in for PyPI. */
async function withPython(...managers) {
  const tools = pythonTools();
  const bin = scratch();
  for (const name of ["python", "python3", ...managers]) symlinkSync(join(tools, name), join(bin, name));
  const server = spawn(join(tools, "python3"), [join(import.meta.dirname, "package-index.py"), scratch()], {
    stdio: ["ignore", "pipe", "ignore"],
  });
  onTestFinished(() => void server.kill());
  const [printed] = await Promise.race([once(server.stdout, "data"), once(server, "close")]);
  const index = `${printed}`.trim();
  expect(index).toMatch(/^http:/);
  return { PATH: pathWith(bin), PIP_INDEX_URL: index, UV_DEFAULT_INDEX: index, VIRTUAL_ENV: undefined };
}

test("pip, with a src layout and an editable install", async () => {
  const install = "python3 -m venv .venv; .venv/bin/pip install -e '.[test]'";
  const repo = installedProject(FILES, install, await withPython());
  const edit = (script) => `sed '${script}' pyproject.toml > new; mv new pyproject.toml`;
  const before = shell(repo, ".venv/bin/pip freeze --exclude-editable");

  await expectRun(repo, {
    ...changes(edit('s/"two"/&, "sixty"/'), edit('s/"two", //')),
    unlisted: { command: `pip install ten; echo 'import ten' >> ${CODE}`, failsWith: /No module named 'ten'/ },
  });
  await expectRun(repo, {
    drops: `${edit('s/"two", //')}; printf 'import sixty\\ndef double(n): return n * 2\\n' > ${CODE}`,
  });
  await expectRun(repo, {
    // The checkout no longer lists it, but its environment still has it.
    relapses: { command: `echo 'import two' >> ${CODE}`, failsWith: /ModuleNotFoundError.*two/ },
  });
  expect(shell(repo, ".venv/bin/pip freeze --exclude-editable")).toBe(before);
  expect(inFreshClone(repo, `${install}; ${CHECK}`)).toMatch(/1 passed.*\n60\n$/);
});

test("pip, with a package at the top that an import hook finds", async () => {
  const { [CODE]: code, ...others } = FILES;
  const files = {
    ...others,
    "sample/__init__.py": code,
    "pyproject.toml": `${PYPROJECT}\n[tool.setuptools]\npackages = ["sample"]\n`,
  };
  const repo = installedProject(files, "python3 -m venv .venv; .venv/bin/pip install -e '.[test]'", await withPython());
  expect(
    repo.run("check", "--verify", "cd / && python3 -c 'import sample, sys; sys.exit(sample.__file__)'").stdout,
  ).toContain("/checks/sample/__init__.py");
});

test("pip on Python 3.15, whose system packages hold an older copy of the project", async () => {
  const tools = pythonTools("new-python", ["python=3.15", "pip", "pytest=9.1.1", "setuptools=84.0.0"]);
  const pip = "-m pip install --no-build-isolation --no-deps";
  const install = `python3 ${pip} .; python3 -m venv --system-site-packages .venv; .venv/bin/python ${pip} -e .`;
  const files = { ...FILES, "pyproject.toml": PYPROJECT.replace('"two"', ""), [CODE]: "def double(n): return n * 2\n" };
  const repo = installedProject(files, `${install}; rm -r build`, { PATH: pathWith(tools), VIRTUAL_ENV: undefined });
  const { right, breaks } = changes("", "");
  await expectRun(repo, { right, breaks });
});

test("uv", async () => {
  const repo = installedProject(FILES, "uv sync --extra test", await withPython("uv"));
  await expectRun(repo, changes("uv add sixty", "uv remove two"));
  expect(inFreshClone(repo, `uv sync --locked --extra test; ${CHECK}`)).toMatch(/1 passed.*\n60\n$/);
});

test("uv, with an index that needs a login", async () => {
  const env = await withPython("uv");
  const home = new Repo(scratch());
  home.write(".netrc", "machine 127.0.0.1 login me password planted-login\n");
  const index = `${env.UV_DEFAULT_INDEX}private/`;
  const repo = installedProject(FILES, "uv sync --extra test", { ...env, HOME: home.dir, UV_DEFAULT_INDEX: index });
  await expectRun(repo, { right: `test ! -e ~/.netrc; echo 'HALF = 0.5' >> ${CODE}` });
});

test("Poetry", async () => {
  const env = await withPython("poetry");
  const source = `\n[[tool.poetry.source]]\nname = "local"\nurl = "${env.PIP_INDEX_URL}"\n`;
  const repo = installedProject(
    { ...FILES, "pyproject.toml": PYPROJECT + source },
    "poetry install --extras test",
    env,
  );
  // A setting that is common in containers must not make a worktree install into the machine's Python.
  repo.env.POETRY_VIRTUALENVS_CREATE = "false";
  await expectRun(repo, changes("poetry add sixty", "poetry remove two"));
  repo.env.POETRY_VIRTUALENVS_CREATE = undefined;
  expect(inFreshClone(repo, "poetry install --extras test; poetry run pytest")).toMatch(/1 passed/);
});
