import { basename } from "node:path";
import type { Anchor } from "../../../model/anchor.ts";
import { type Clues, hashOf, readFingerprint, type SymbolClues } from "../fingerprint.ts";
import type { VersionDiff } from "../follow/change.ts";
import type { FollowedCode } from "../follow/step.ts";
import { densestShare, resemblance, type Sample } from "../sample.ts";
import { leaders, ranked } from "../similarity.ts";
import { type CodeFile, wholeOf } from "../source.ts";
import { isProgram, languageIn } from "../syntax/languages.ts";
import { withSymbol } from "../syntax/outline.ts";
import { findLines } from "./find-lines.ts";
import { findSymbol } from "./find-symbol.ts";
import { findBySketch } from "./sketch.ts";

/** Where to look for an anchor's code. */
export interface Search {
  anchor: Anchor;
  /** Its file, or the one that its file seems to have become. */
  home: CodeFile | undefined;
  /** Its file is no longer at its path. */
  uprooted: boolean;
  /** The other files of its family. Reading them is slow. */
  others(): Promise<CodeFile[]>;
}

/** A file under another name must be nearly the same, as it may be a look-alike that was always there. */
const [SAME_NAME, ALIKE, NEARLY_SAME, TIE] = [0.25, 0.65, 0.9, 0.1];
const MOST = 0.8;
/** Text with fewer features than this is found anywhere. */
const DISTINCTIVE = 24;

/** Finds code by what the anchor itself says, when neither a copy nor a commit has the file as it was. */
export async function findByFingerprint(anchor: Anchor, change: VersionDiff): Promise<FollowedCode> {
  const [atPath] = await change.after.read([anchor.path]);
  const others = async () => (await change.filesBeside(anchor.path)).flatMap(({ after }) => after ?? []);
  if (atPath && !anchor.span) return { places: [wholeOf(atPath)] };
  const fingerprint = readFingerprint(anchor);
  if (!fingerprint?.clues) return findBySketch({ anchor, home: atPath, uprooted: !atPath, others }, fingerprint);

  const { kind, clues } = fingerprint;
  const heirs = atPath ? [atPath] : heirsOfFile(anchor, clues.file, await others());
  if (kind === "file") return findFile(anchor, clues, heirs);
  const home = heirs.length === 1 ? heirs[0] : undefined;
  const search = {
    anchor,
    home,
    uprooted: !atPath,
    others: async () => (await others()).filter((each) => each !== home),
  };
  const holder = clues.symbol && (await findSymbol(search, clues.symbol));
  const isGone = holder?.places.length === 0 && !holder.unsure;
  if (!clues.lines && clues.symbol && isGone) return findText(clues.symbol, await others(), home);
  if (!clues.lines) return holder ?? { places: [], unsure: true };
  const found = await findLines(search, clues.lines, holder, kind === "block");
  return { ...found, places: await Promise.all(found.places.map(withSymbol)) };
}

/** A section that has lost its heading is no symbol, but a file that has most of its words may still hold it. */
function findText({ sample, lineCount }: SymbolClues, others: CodeFile[], home: CodeFile | undefined): FollowedCode {
  const files = sample.size < DISTINCTIVE ? [] : [...new Set([...(home ? [home] : []), ...others])];
  const holding = files.filter(
    (file) => !isProgram(languageIn(file)) && densestShare(sample, file, 2 * lineCount) >= MOST,
  );
  return { places: holding.map(wholeOf), unsure: holding.length > 0 };
}

function heirsOfFile({ path }: Anchor, sample: Sample, files: CodeFile[]): CodeFile[] {
  const near = files.filter((file) => densestShare(sample, file, Number.POSITIVE_INFINITY) >= ALIKE - SAME_NAME);
  const score = (file: CodeFile) =>
    resemblance(sample, wholeOf(file)) + (basename(file.path) === basename(path) ? SAME_NAME : 0);
  return leaders(ranked(near, score), ALIKE, TIE);
}

function findFile({ hash, path }: Anchor, clues: Clues, heirs: CodeFile[]): FollowedCode {
  const exact = heirs.filter(({ text }) => hashOf(text) === hash);
  const isSure = (file: CodeFile) =>
    resemblance(clues.file, wholeOf(file)) >= (basename(file.path) === basename(path) ? ALIKE : NEARLY_SAME);
  if (exact.length > 0) return { places: exact.map(wholeOf) };
  return { places: heirs.map(wholeOf), unsure: heirs.length === 0 || !heirs.every(isSure) };
}
