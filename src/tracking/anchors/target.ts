import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { type Anchor, type CodeLocation, isFolder } from "../../model/anchor.ts";
import { CoppiceError } from "../../model/errors.ts";
import { plural } from "../../model/text.ts";
import { readFingerprint, type TargetKind } from "./fingerprint.ts";
import { listFolder } from "./folders.ts";
import { bagOf, partsOf, ranked, similarity } from "./similarity.ts";
import { type CodeFile, type CodePlace, lineCountOf, textOf, wholeOf } from "./source.ts";
import { blockOpenedBy } from "./syntax/blocks.ts";
import { isLabel, isProgram, languageIn } from "./syntax/languages.ts";
import { type CodeSymbol, canParse, isCallable, outlineOf, unreadIn, withSymbol } from "./syntax/outline.ts";
import { pathFrom, type WorkingTree } from "./working-tree.ts";

/** What an ANCHOR string names. */
export type AnchorTarget =
  { kind: Exclude<TargetKind, "symbol">; place: CodePlace } | { kind: "symbol"; place: CodeSymbol };

const MOST_CANDIDATES = 10;

/** `PATH:LINE:COLUMN` is what compilers print, `#L3-L9` what GitHub links end in, and `node:` an id in the Hub. */
const LINES = /^(?<path>.+?)(?::L?|#L)(?<from>\d+)(?:-L?(?<to>\d+)|:\d+)?:?$/;
const SYMBOL = [/^node:(?<path>.+?):(?<symbol>.+)$/, /^(?<path>.+?)#(?<symbol>.+)$/, /^(?<path>.+)#(?<symbol>.+)$/];

/** One way to read an ANCHOR string. */
export type AnchorReading = Partial<Record<"from" | "to" | "symbol", string>> & { path: string };

/** A file's name may hold `:` or `#` itself, so the first reading that names a file is the one meant. */
export function readingsOf(written: string): AnchorReading[] {
  const path = written.trim();
  // A node's id numbers only the second and later symbols of a name.
  const spelled = /^node:.+:.*(?<!~\d+)$/.test(path) ? `${path}~1` : path;
  const forms = [LINES, ...SYMBOL].map((form) => form.exec(spelled)?.groups as AnchorReading | undefined);
  return [{ path }, ...forms.filter((form) => form !== undefined)];
}

export async function targetIn(source: CodeFile, { from, to, symbol }: AnchorReading): Promise<AnchorTarget> {
  if (symbol) return { kind: "symbol", place: await onlySymbol(source, symbol) };
  return from ? atLines(source, Number(from), to ? Number(to) : undefined) : { kind: "file", place: wholeOf(source) };
}

/** A path is taken from `cwd`, or failing that from the root. */
export async function findTarget(tree: WorkingTree, written: string, cwd = tree.root): Promise<AnchorTarget> {
  const readings = readingsOf(written);
  for (const reading of readings) {
    const source = tree.read(pathFrom(tree.root, cwd, reading.path));
    if (source) return targetIn(source, reading);
  }
  const whole = pathFrom(tree.root, cwd, written.trim());
  const listing = whole === "" ? undefined : await listFolder(tree.root, `${whole}/`);
  if (listing) return { kind: "folder", place: wholeOf(listing) };
  const path = readings[1]?.path ?? written;
  const exists = existsSync(resolve(tree.root, pathFrom(tree.root, cwd, path)));
  const fault = exists
    ? `"${path}" is not a file, or an inner folder with files that git sees`
    : `There is no file ${path}`;
  throw new CoppiceError(
    exists ? "invalid_input" : "not_found",
    `${fault}. Give PATH, PATH:LINE, PATH:FROM-TO or PATH#Name.`,
  );
}

/** The code that an anchor was found at, as the same kind of target that the anchor was. */
export async function retarget(tree: WorkingTree, anchor: Anchor, found: CodeLocation): Promise<AnchorTarget> {
  if (isFolder(found.path)) return findTarget(tree, found.path);
  const source = tree.read(found.path);
  if (!source) throw new CoppiceError("not_found", `${found.path} has just been removed. Try again.`);
  const whole = found.startLine === 1 && found.endLine === source.lineCount;
  if (whole && !anchor.span && !anchor.symbol) {
    return { kind: "file", place: wholeOf(source) };
  }
  const symbol = (await outlineOf(source)).symbols.find((each) => {
    const { startLine, endLine } = source.linesOf(each);
    return each.symbol === found.symbol && startLine === found.startLine && endLine === found.endLine;
  });
  const kind = readFingerprint(anchor)?.kind;
  if (symbol && kind !== "lines") return { kind: "symbol", place: symbol };
  if (kind === "symbol") {
    throw new CoppiceError("refused", `${found.path} has a syntax error around ${found.symbol}. Fix that first.`);
  }
  const lines = await atLines(source, found.startLine, found.endLine);
  return kind === "block" ? { kind, place: lines.place } : lines;
}

async function atLines(source: CodeFile, from: number, to?: number): Promise<AnchorTarget> {
  const last = to ?? from;
  if (from < 1 || last < from) {
    throw new CoppiceError("invalid_input", "Lines count from 1, and a range runs from its first line to its last.");
  }
  if (last > source.lineCount) {
    const size = plural(source.lineCount, "line");
    throw new CoppiceError("invalid_input", `Line ${last} is past the end of ${source.path}, which has ${size}.`);
  }
  const place = { source, ...source.rangeOfLines(from, last) };
  const isBlank = textOf(place).trim() === "";
  const whole = to === undefined ? await wholeAt(source, from, isBlank) : undefined;
  if (whole) return whole;
  if (isBlank) {
    throw new CoppiceError("invalid_input", `${source.path}:${from} is blank. Name a line that has some text.`);
  }
  return { kind: "lines", place: await withSymbol(place) };
}

/** What a line stands for: a symbol that it opens, the function that it is in, a block that it opens, or its type or test. */
async function wholeAt(source: CodeFile, line: number, isBlank: boolean): Promise<AnchorTarget | undefined> {
  const holding = (await outlineOf(source)).symbols.filter((symbol) => {
    const { startLine, endLine } = source.linesOf(symbol);
    return startLine <= line && line <= endLine;
  });
  const opened = holding.filter((symbol) => line <= source.lineAt(symbol.nameAt) && !isStepOfTest(symbol));
  // A function's own first line means it, even when a default argument there defines another.
  const symbol = opened.find(isCallable) ?? opened[0] ?? holding.findLast(isCallable);
  if (symbol) return { kind: "symbol", place: symbol };
  const block = isBlank ? undefined : blockOpenedBy(source, line);
  if (block) return { kind: "block", place: await withSymbol(block) };
  const around = holding.findLast(({ kind }) =>
    isLabel(kind) ? kind === "block" && isProgram(languageIn(source)) : kind !== "variable" && kind !== "module",
  );
  return around && { kind: "symbol", place: around };
}

function isStepOfTest(symbol: CodeSymbol): boolean {
  return symbol.kind === "variable" && symbol.parent?.kind === "block" && lineCountOf(symbol) === 1;
}

/** By the whole qualified name or, failing that, by its end or as a link to a heading spells it. `name~2` is the second. */
export async function symbolsNamed(source: CodeFile, written: string): Promise<CodeSymbol[]> {
  const { symbols } = await outlineOf(source);
  const [, label = "", ordinal] = /^(.*?)(?:~(\d+))?$/s.exec(written) ?? [];
  const names = [label, label.replace(/::| [>›] |(?<=\w)[#:](?=\w)/g, ".").replace(/\(\)$/, "")];
  const tests: ((symbol: CodeSymbol) => boolean)[] = [
    ({ symbol }) => names.includes(symbol),
    ({ symbol }) => names.some((name) => symbol.endsWith(`.${name}`)),
    ({ kind, name }) => isLabel(kind) && (slugOf(name) === slugOf(label) || name.replace(/^[A-Z]+ /, "") === label),
  ];
  const matches = symbols.filter(tests.find((test) => symbols.some(test)) ?? (() => false));
  return ordinal ? matches.slice(Number(ordinal) - 1, Number(ordinal)) : matches;
}

function slugOf(title: string): string {
  return partsOf(title.toLowerCase()).join("") || title;
}

async function onlySymbol(source: CodeFile, name: string): Promise<CodeSymbol> {
  const { path } = source;
  if (!canParse(source)) {
    throw new CoppiceError(
      "invalid_input",
      `${path} is followed as text, so it has no symbols. Use ${path}:LINE or ${path}:FROM-TO.`,
    );
  }
  const matches = await symbolsNamed(source, name);
  const [only, another] = matches;
  if (only && !another) return only;
  if (only) {
    throw new CoppiceError("ambiguous", `${path} has several symbols named ${name}. Give a line:${listed(matches)}`);
  }
  const wanted = bagOf(partsOf(name));
  const nearest = ranked((await outlineOf(source)).symbols, ({ symbol }) => similarity(wanted, bagOf(partsOf(symbol))));
  const hint = nearest.length > 0 ? `It has:${listed(nearest.map(({ item }) => item))}` : "It has none. Give a line.";
  const [fault] = await unreadIn(source);
  const cause = fault ? `, though line ${source.lineAt(fault.start)} could not be parsed` : "";
  throw new CoppiceError("not_found", `${path} has no symbol named ${name}${cause}. ${hint}`);
}

function listed(symbols: CodeSymbol[]): string {
  const lines = symbols.slice(0, MOST_CANDIDATES).map(({ source, nameAt, symbol, parameters }) => {
    return `\n  ${source.path}:${source.lineAt(nameAt)}  ${symbol}${parameters.replace(/\s+/g, " ").slice(0, 80)}`;
  });
  return lines.join("") + (symbols.length > MOST_CANDIDATES ? `\n  and ${symbols.length - MOST_CANDIDATES} more` : "");
}
