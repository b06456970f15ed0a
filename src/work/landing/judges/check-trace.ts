import { posix } from "node:path";
import { isTestFile } from "./naming.ts";
import { expandRecipe, GLOBAL_VARIABLES, parseRecipes } from "./recipes.ts";
import { asTable, iniOf, jsonOf } from "./settings-formats.ts";

/** What some commands lead to, in one commit. */
export interface CheckTrace {
  /** The scripts and targets that they run, by file and then by name. One that is asked for but absent has no text. */
  steps: Map<string, Map<string, string | undefined>>;
  /** The files that they run as programs. */
  scripts: Set<string>;
  /** The files that they give to a runner as its settings. */
  settings: Set<string>;
  /** Every argument, as a path from the root. */
  named: Set<string>;
}

export interface TraceSource {
  read(path: string): string | undefined;
  /** The folders below the root that hold a package.json. */
  packages(): string[];
}

const MOST_COMMANDS = 5000;
const WORDS = /&&|\|\||\$\(|[;|&\n()`]|(?:"[^"]*"|'[^']*'|[^\s;|&()`"'$]|\$(?!\())+/g;
const WRAPPER =
  /^(\w+=.*|-.*|\d+[sm]?|env|time|timeout|nice|exec|command|npx|bunx|cross-env|dotenv|c8|nyc|xvfb-run|if|then|else|do|!|\{)$/;
const ENVIRONMENT_TOOL = /^(uv|poetry|pipenv|pdm|hatch|bundle|pnpm|yarn|npm) (run|exec)$/;
const INTERPRETER = /^((ba|z|da)?sh|source|\.|node|tsx|ts-node|bun|deno|python[\d.]*|ruby|perl|php|pwsh)$/;
const TAKES_VALUE = /^(-C|-F|-w|-r|-W|-X|--(prefix|dir|cwd|filter|workspace|require|import|loader|directory))$/;
const PRODUCT = /(^|\/)(src|lib|app|cmd|dist|node_modules|\.?venv)\/|(^|\/)(main|index|cli|app|server|manage)(\.\w+)?$/;
export const TOOLING = /(^|[/._-])(scripts?|tools?|ci|tests?|checks?|verify|lint|run)([/._-]|$)/;
const MAKEFILES = ["GNUmakefile", "makefile", "Makefile"];
const JUSTFILES = ["justfile", "Justfile", ".justfile"];
export const ROOT_MANIFESTS = ["package.json", "composer.json", "tox.ini", ...MAKEFILES, ...JUSTFILES];

export function traceCommands(commands: string[], source: TraceSource): CheckTrace {
  const trace: CheckTrace = { steps: new Map(), scripts: new Set(), settings: new Set(), named: new Set() };
  const queue = commands.map((text) => ({ text, folder: "." }));
  const inside = (folder: string, path = "") => posix.join(folder, path).replace(/\/$/, "");

  /** False if it was reached before. */
  function step(file: string, name: string, text: string | undefined): boolean {
    const steps = trace.steps.get(file) ?? new Map();
    if (steps.has(name)) return false;
    trace.steps.set(file, steps.set(name, text));
    if (text) queue.push({ text, folder: posix.dirname(file) });
    return true;
  }

  function runScripts(file: string, names: string[]): void {
    const scripts = asTable(jsonOf(source.read(file)).scripts);
    const expanded = names.flatMap((name) =>
      name.includes("*") ? Object.keys(scripts).filter((key) => key.startsWith(name.replace(/\*.*/, ""))) : name,
    );
    for (const name of expanded.flatMap((name) => [`pre${name}`, name, `post${name}`]))
      step(file, name, Object.hasOwn(scripts, name) ? [scripts[name]].flat().join("\n") : undefined);
  }

  function runPackageManager(program: string, args: string[], folder: string): void {
    const own = args.slice(0, args.includes("--") ? args.indexOf("--") : undefined);
    const operands = operandsOf(own);
    const isEverywhere =
      /^(turbo|lerna|nx)$/.test(program) ||
      own.some((arg) => /^(-r|-ws?|-F|--recursive|--filter.*|(--)?workspaces?(=.*)?)$/.test(arg));
    const names = operands.filter((word) => !/^(run|run-script|run-many|workspaces?|foreach)$/.test(word));
    const scripts = isEverywhere ? names : names.slice(0, 1).map((name) => (/^(t|tst)$/.test(name) ? "test" : name));
    const home = inside(folder, flagValue(own, /^(-C|--prefix|--dir|--cwd)$/));
    for (const place of isEverywhere ? source.packages() : [home]) runScripts(inside(place, "package.json"), scripts);
    if (program === "bun") runFile(names[0], home, false);
  }

  function runRecipes(tool: "make" | "just", args: string[], folder: string): void {
    const home = inside(folder, flagValue(args, /^(-C|--directory)$/));
    const given = flagValue(args, /^(-f|--file|--justfile)$/);
    const files = (given ? [given] : tool === "make" ? MAKEFILES : JUSTFILES).map((name) => inside(home, name));
    const file = files.find((path) => source.read(path) !== undefined);
    if (!file) return;
    const book = parseRecipes(source.read(file) ?? "", tool);
    const goals = operandsOf(args).filter((word) => word !== given && !/=|^\d+$/.test(word));
    const first = book.variables.get(".DEFAULT_GOAL") ?? [...book.targets.keys()].find((name) => !/^\.|%/.test(name));
    const pending = goals.length > 0 ? goals : [first ?? ""];
    for (const name of GLOBAL_VARIABLES) step(file, name, book.variables.get(name));
    step(file, ".IGNORE", book.targets.has(".IGNORE") ? "ignore failures" : undefined);
    for (const name of pending) {
      const target = book.targets.get(name);
      // A rule that builds a file grows with the project, and judges nothing.
      if (/[./]/.test(name) || target?.lines.some((line) => /\$[@^<]| -o /.test(line))) continue;
      const needs = target?.needs.filter((need) => book.targets.has(need) && !/[./]/.test(need)) ?? [];
      const lines = [...needs.map((need) => `: ${need}`), ...(target?.lines ?? [])];
      if (step(file, name, target && lines.map((line) => expandRecipe(line, book)).join("\n"))) pending.push(...needs);
    }
  }

  function runTox(folder: string): void {
    const file = inside(folder, "tox.ini");
    for (const [key, text] of Object.entries(iniOf(source.read(file))))
      if (/^testenv.*\.(commands\w*|ignore_\w+)$|^tox\.env_?list$/.test(key)) step(file, key, text);
  }

  /** A program whose output another command reads is being judged, as is the product's own entry point. */
  function runFile(word: string | undefined, folder: string, isPiped: boolean): void {
    if (!word || word.startsWith("/")) return;
    const path = inside(folder, word.replace(/^\$\{?\w+\}?\//, ""));
    const isProduct = (isPiped || PRODUCT.test(path)) && !TOOLING.test(path) && !isTestFile(path);
    if (isProduct || trace.scripts.has(path)) return;
    trace.scripts.add(path);
    const text = /\.(ba)?sh$|(^|\/)[^./]+$/.test(path) ? source.read(path) : undefined;
    if (text && !/^#!.*(node|python|ruby|perl)/.test(text)) queue.push({ text, folder });
  }

  function run(words: string[], folder: string, isPiped: boolean): void {
    const start = words.findIndex((word) => !WRAPPER.test(word));
    const [path = "", ...args] = start < 0 ? [] : words.slice(start);
    const program = posix.basename(path);
    const operands = operandsOf(args);
    for (const arg of args) trace.named.add(inside(folder, arg));
    const settings = flagValue(args, /^(-c|--config|--config-file|--rcfile)$/);
    if (settings && words.some((word) => /^(jest|vitest|mocha|pytest|playwright|ava|phpunit)$/.test(word)))
      trace.settings.add(inside(folder, settings));

    const isWrapped = ENVIRONMENT_TOOL.test(`${program} ${args[0]}`) && !/^(npm|pnpm|yarn)run$/.test(program + args[0]);
    if (isWrapped) run(args.slice(1), folder, isPiped);
    else if (/^(npm|pnpm|yarn|bun|turbo|lerna|nx)$/.test(program)) runPackageManager(program, args, folder);
    else if (/^(run-[sp]|npm-run-all2?)$/.test(program) || (program === "node" && args[0] === "--run"))
      runScripts(inside(folder, "package.json"), operands);
    else if (program === "concurrently")
      queue.push(...operands.map((text) => ({ text: text.replace(/^npm:/, "npm run "), folder })));
    else if (program === "composer") runScripts(inside(folder, "composer.json"), operands.slice(-1));
    else if (program === "make" || program === "just") runRecipes(program, args, folder);
    else if (program === "tox" || (args[0] === "-m" && args[1] === "tox")) runTox(folder);
    else if (/sh$/.test(program) && /^-\w*c$/.test(args[0] ?? "")) queue.push({ text: args[1] ?? "", folder });
    else if (INTERPRETER.test(program)) {
      const runsNoFile = args.some((arg) => /^(-m|-c|-p|--eval|--test|--check)$/.test(arg));
      if (!runsNoFile) runFile(operands[operands[0] === "run" ? 1 : 0], folder, isPiped);
    } else if (path.includes("/")) runFile(path, folder, isPiped);
  }

  let count = 0;
  for (const { text, folder: home } of queue) {
    let folder = home;
    let words: string[] = [];
    let isCaptured = false;
    const lines = text.replaceAll("\\\n", " ").replace(/^[ \t]*#.*/gm, "");
    for (const token of [...(lines.match(WORDS) ?? []), ";"]) {
      if (!/^(&&?|\|\|?|\$\(|[;\n()`])$/.test(token)) {
        words.push(token.replace(/["']/g, ""));
        continue;
      }
      if (++count > MOST_COMMANDS) return trace;
      if (words[0] !== "cd") run(words, folder, isCaptured || token === "|");
      else if (!words[1]?.includes("$")) folder = inside(folder, words[1]);
      if (token === ")" && !isCaptured) folder = home;
      isCaptured = token === "$(";
      words = [];
    }
  }
  return trace;
}

function operandsOf(args: string[]): string[] {
  const isValue = (at: number) =>
    TAKES_VALUE.test(args[at - 1] ?? "") && (args[at - 1] !== "-r" || /[./]/.test(args[at] ?? ""));
  return args.filter((arg, at) => !/^-|^\d?[<>]/.test(arg) && !isValue(at));
}

function flagValue(args: string[], flag: RegExp): string | undefined {
  const words = args.flatMap((arg) => (arg.startsWith("--") ? arg.split("=") : arg));
  const at = words.findIndex((word) => flag.test(word));
  return at < 0 ? undefined : words[at + 1];
}
