import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { isInstalled, programOf } from "../../process/installed.ts";
import { nodeManagerOf, nodeProgram, readPackageJson } from "./node.ts";

/** The command with which this project is plainly tested, if there is one. With several languages, it is all of theirs. */
export function usualCheck(root: string): string | undefined {
  const has = (file: string) => existsSync(join(root, file));
  const checks = [
    nodeCheck(root, has),
    pythonCheck(root, has),
    has("go.mod") && "go test ./...",
    has("Cargo.toml") && "cargo test",
  ];
  const runnable = checks
    .flatMap((check) => check || [])
    .filter((check) => /^(CI=|python|npm|pnpm|yarn|corepack)/.test(check) || isInstalled(programOf(check) ?? ""));
  return runnable.join(" && ") || undefined;
}

function nodeCheck(root: string, has: (file: string) => boolean): string | undefined {
  const manifest = readPackageJson(root);
  // A manifest that cannot be read must not pass for a project without tests. npm says what is wrong with it.
  if (Object.keys(manifest).length === 0 && mentions(root, "package.json", /"test"/)) return "npm test";
  const script = manifest.scripts?.test;
  if (typeof script !== "string" || /no test specified|^\s*(echo [^&|;]*|true|exit 0|)$/.test(script)) return undefined;
  const manager = nodeManagerOf(manifest, has);
  // These would wait for changes for ever.
  const once = /\b(react-scripts|craco|react-app-rewired) test/.test(script) ? "CI=true " : "";
  return `${once}${nodeProgram(manager, isInstalled)} ${manager === "bun" ? "run test" : "test"}`;
}

function pythonCheck(root: string, has: (file: string) => boolean): string | undefined {
  const requirements = readdirSync(root).filter((name) => /requirements.*\.txt$/.test(name));
  const usesPytest =
    ["pytest.ini", "conftest.py", "tests/conftest.py"].some(has) ||
    ["pyproject.toml", "setup.cfg", "setup.py", "tox.ini", ...requirements].some((file) =>
      mentions(root, file, /\bpytest\b/),
    );
  return usesPytest ? "python3 -m pytest" : undefined;
}

function mentions(root: string, file: string, word: RegExp): boolean {
  return existsSync(join(root, file)) && word.test(readFileSync(join(root, file), "utf8"));
}
