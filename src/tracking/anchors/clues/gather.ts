import { splitNul, tryGit } from "../../../platform/git/git.ts";
import { type Clues, type Decoy, type LineClues, type SymbolClues, UNRECORDED } from "../fingerprint.ts";
import { isSearched } from "../follow/change.ts";
import { sampleOf } from "../sample.ts";
import { ranked } from "../similarity.ts";
import { type CodeFile, type CodePlace, lineCountOf, overlaps, textOf, unlessUnreadable, wholeOf } from "../source.ts";
import { familyOf } from "../syntax/languages.ts";
import { type CodeSymbol, outlineOf, symbolAround } from "../syntax/outline.ts";
import type { AnchorTarget } from "../target.ts";
import type { WorkingTree } from "../working-tree.ts";
import { lineMarksOf, runsIn } from "./lines.ts";
import { isNested, marksOf, type Suspect, suspectsIn } from "./symbols.ts";

/** How many features stand for the anchored code, for the symbol around it, and for the file around that. */
const [OF_CODE, OF_LINES, OF_HOLDER, OF_FILE] = [32, 20, 16, 12];
const MOST_DECOYS = 8;
const MOST_FILES_READ = 500;

/** `inBulk` is for a file that git is known to see, and saves a look through the others. The code is then not followed into those without its original. */
export async function cluesTo(tree: WorkingTree, target: AnchorTarget, inBulk: boolean): Promise<Clues> {
  const { kind, place } = target;
  // No other clone has a file that git ignores, and even short digests would help to guess a weak password in it.
  if (!inBulk && (await isIgnored(tree, place.source))) return { file: sampleOf({ ...place, end: place.start }, 0) };
  if (kind === "file" || kind === "folder") return { file: sampleOf(place, OF_CODE) };
  const file = sampleOf(wholeOf(place.source), OF_FILE);
  const symbol = target.kind === "symbol" ? target.place : await symbolAround(place);
  const others = symbol && !inBulk ? await filesLike(tree, symbol) : undefined;
  return {
    file,
    symbol: symbol && (await symbolClues(symbol, kind === "symbol" ? OF_CODE : OF_HOLDER, others)),
    lines: kind === "symbol" ? undefined : lineClues(place, symbol ?? wholeOf(place.source)),
  };
}

async function symbolClues(symbol: CodeSymbol, features: number, others: CodeFile[] | undefined): Promise<SymbolClues> {
  const wanted = {
    sample: sampleOf(symbol, features),
    lineCount: lineCountOf(symbol),
    marks: marksOf(symbol, await outlineOf(symbol.source)),
  };
  const suspects = (await suspectsIn(wanted, symbol.name, symbol.source, others ?? [])).filter(
    ({ item }) => item !== symbol,
  );
  const isOverload = ({ item, atHome }: Suspect) => atHome && item.symbol === symbol.symbol;
  // A namesake is believed on less, and so is anything in the same file.
  const danger = (each: Suspect) =>
    each.score + Number(isOverload(each)) + 0.25 * (Number(each.item.name === symbol.name) + Number(each.atHome));
  const decoys = ranked(suspects, danger).map(
    ({ item }): Decoy => ({
      mark: item.identity,
      // What holds the symbol, or is in it, goes where it goes, and is no rival there.
      resemblance: isNested(item.item, symbol) ? 0 : item.score,
      isOverload: isOverload(item),
    }),
  );
  const rest = decoys.splice(MOST_DECOYS);
  if (rest.length > 0 || !others) {
    const resemblance = rest.reduce((most, each) => Math.max(most, each.resemblance), others ? 0 : 1);
    decoys.push({ mark: UNRECORDED, resemblance, isOverload: rest.some((each) => each.isOverload) });
  }
  const isLeadShared = suspects.some((each) => isOverload(each) && each.marks.lead === wanted.marks.lead);
  return { ...wanted, marks: { ...wanted.marks, ...(isLeadShared && { lead: UNRECORDED }) }, decoys };
}

function lineClues(place: CodePlace, region: CodePlace): LineClues {
  const wanted = { sample: sampleOf(place, OF_LINES), lineCount: lineCountOf(place), marks: lineMarksOf(place) };
  const rivals = runsIn(region, wanted).filter(({ item }) => !overlaps(item, place));
  return { ...wanted, rivalry: rivals.reduce((most, { score }) => Math.max(most, score), 0) };
}

/** The other files that have the symbol's name or one of its longest lines. Undefined if there are too many to read. */
async function filesLike(tree: WorkingTree, symbol: CodeSymbol): Promise<CodeFile[] | undefined> {
  const lines = textOf(symbol)
    .split("\n")
    .map((line) => line.trim());
  const longest = ranked(lines, ({ length }) => (length > 300 ? 0 : length)).filter(({ score }) => score >= 16);
  const input = [symbol.name, ...longest.slice(0, 3).map(({ item }) => item)].join("\n");
  const { stdout } = await tryGit(tree.root, ["grep", "--untracked", "--no-color", "-lIzwF", "-f", "-"], { input });
  const own = symbol.source.path;
  const paths = splitNul(stdout).filter((path) => path !== own && familyOf(path) === familyOf(own) && isSearched(path));
  if (paths.length > MOST_FILES_READ) return undefined;
  return paths.flatMap((path) => unlessUnreadable(() => tree.read(path)) ?? []);
}

async function isIgnored({ root }: WorkingTree, { path }: CodeFile): Promise<boolean> {
  return (await tryGit(root, ["check-ignore", "--quiet", "--", `./${path}`])).ok;
}
