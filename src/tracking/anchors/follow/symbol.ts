import { leaders, ranked, wordsOf } from "../similarity.ts";
import { type CodeFile, holds, textOf } from "../source.ts";
import { isLabel } from "../syntax/languages.ts";
import { type CodeSymbol, isCallable, outlineOf } from "../syntax/outline.ts";
import { namesInPlaceOf } from "./callers.ts";
import type { ChangedFile, VersionDiff } from "./change.ts";
import { likeliestFiles, predecessorOf, wordsGained, wordsLost } from "./files.ts";
import { possibleHeirs } from "./labels.ts";
import { codeLikeness, isPlausible, likeness, nameLikeness, sameSort, scopeOf, signatureOf } from "./likeness.ts";
import { type Pairing, pairSymbols, sharesScope } from "./pairing.ts";

/** The symbols that went and came. Only a new symbol can be what an old one became: a namesake that was there is not. */
type Turnover = Omit<Pairing, "kept">;

/** Scores closer than this do not tell two candidates apart. */
const TIE = 0.015;
/** Code this alike, in its own file, is not worth a search of the others. */
const CONVINCING = 0.8;
const MOST_CANDIDATES = 12;

/** What a symbol became, given what its file became. Several answers are a tie. */
export async function followSymbol(
  old: CodeSymbol,
  home: CodeFile | undefined,
  change: VersionDiff,
): Promise<{ places: CodeSymbol[]; unsure?: boolean }> {
  const here = await pairSymbols(old.source, home);
  const kept = here.kept.get(old);
  if (kept) return { places: [kept] };
  if (isLabel(old.kind) && old.parent) {
    const parents = await followSymbol(old.parent, home, change);
    const places = await childrenNamedAs(old, parents.places, here);
    if (places.length > 0) return { places, unsure: parents.unsure };
  }

  const near = heirsOf(old, home, here);
  if (near.some((now) => now.name === old.name && codeLikeness(old, now) >= CONVINCING)) return { places: near };

  const files = (await change.filesBeside(old.source.path)).filter(({ after }) => !home || after !== home);
  const away = await turnoverIn(files, old, change);
  const turnover = { ...here, removed: [...here.removed, ...away.removed], added: [...here.added, ...away.added] };
  const heirs = heirsOf(old, home, turnover);
  if (isLabel(old.kind)) {
    // What was in a deleted file has namesakes in any new file of its sort.
    const possible = heirs.length > 0 || !home ? [] : await possibleHeirs(old, here, away.added);
    return possible.length > 0 ? { places: possible, unsure: true } : { places: heirs };
  }
  const namesake = soleNamesake(old, turnover, [home, ...heirs.map(({ source }) => source)]);
  if (namesake && !here.handedOn.has(old) && !heirs.some((heir) => isPlainRename(old, heir, namesake))) {
    return { places: [namesake] };
  }
  const [heir, another] = heirs;
  if (heir && (another || heir.name === old.name)) return { places: heirs };
  const called = renamedByCallers(old, here, [{ before: old.source, after: home }, ...files]);
  if (!heir) return { places: called };
  if (called.includes(heir)) return { places: heirs };
  // The code may be in a helper that was extracted from the renamed function.
  const callsHeir = (now: CodeSymbol) => now !== heir && !holds(now, heir) && wordsOf(textOf(now)).includes(heir.name);
  if (called.length === 1 && called.every(callsHeir)) return { places: called };
  const wrappers = here.added.filter((now) => callsHeir(now) && isLikelierByName(old, now, heir));
  return { places: [...new Set([...called, ...wrappers, heir])] };
}

/** A key, a section or a test goes with whatever holds it. */
async function childrenNamedAs(old: CodeSymbol, parents: CodeSymbol[], { kept }: Pairing): Promise<CodeSymbol[]> {
  const taken = new Set(kept.values());
  const children: CodeSymbol[] = [];
  for (const parent of parents) {
    const { symbols } = await outlineOf(parent.source);
    const named = symbols.filter((now) => now.parent === parent && now.name === old.name && !taken.has(now));
    children.push(
      ...leaders(
        ranked(named, (now) => likeness(old, now)),
        0,
        TIE,
      ),
    );
  }
  return children;
}

function isLikelierByName(old: CodeSymbol, now: CodeSymbol, heir: CodeSymbol): boolean {
  const isRival = isCallable(now) && scopeOf(now) === scopeOf(old) && signatureOf(now) === signatureOf(old);
  return isRival && nameLikeness(old, now) > nameLikeness(old, heir);
}

/** One symbol of this name went and one came: in its own file, which is `files[0]`, or else in the others. */
function soleNamesake(
  old: CodeSymbol,
  { removed, added }: Turnover,
  files: (CodeFile | undefined)[],
): CodeSymbol | undefined {
  if (removed.some((other) => other !== old && other.symbol === old.symbol && other.source === old.source))
    return undefined;
  const namesakes = added.filter((now) => now.symbol === old.symbol && sameSort(old, now));
  const atHome = namesakes.filter(({ source }) => source === files[0]);
  const [only, another] = atHome.length > 0 ? atHome : namesakes.filter(({ source }) => files.includes(source));
  return another ? undefined : only;
}

/** A function that keeps its name and hands its body to a helper is still that function. One that was renamed is not. */
function isPlainRename(old: CodeSymbol, heir: CodeSymbol, namesake: CodeSymbol): boolean {
  const delegates = heir.name !== old.name && wordsOf(textOf(namesake)).includes(heir.name);
  return (
    heir !== namesake && !delegates && codeLikeness(old, heir) >= Math.max(CONVINCING, codeLikeness(old, namesake))
  );
}

/** Code that was renamed and rewritten at once is known by its callers, which use the new name where the old one was. */
function renamedByCallers(old: CodeSymbol, { removed, added }: Turnover, files: ChangedFile[]): CodeSymbol[] {
  const line = old.source.lineAt(old.nameAt);
  const names = namesInPlaceOf(old.name, textOf({ ...old, ...old.source.rangeOfLines(line, line) }).trim(), files);
  return added.filter(
    (now) =>
      names.has(now.name) &&
      sameSort(old, now) &&
      scopeOf(old) === scopeOf(now) &&
      !removed.some((rival) => rival.symbol === now.symbol),
  );
}

function heirsOf(old: CodeSymbol, home: CodeFile | undefined, { removed, added, handedOn }: Turnover): CodeSymbol[] {
  const atHome = (from: CodeSymbol, to: CodeSymbol) =>
    from.source.path === to.source.path || (from.source === old.source && to.source === home);
  const score = (from: CodeSymbol, to: CodeSymbol) =>
    likeness(from, to) + (atHome(from, to) ? (from.symbol === to.symbol && !handedOn.has(from) ? 0.35 : 0.1) : 0);
  const plausible = (from: CodeSymbol, to: CodeSymbol) =>
    isPlausible(from, to, atHome(from, to)) ||
    (from.name === to.name && !isLabel(from.kind) && sameSort(from, to) && sharesScope(from, to, removed, added));

  /** Another symbol that went fits it better, and has nowhere better to go. Copies may merge into one, though. */
  const claimed = (now: CodeSymbol) =>
    removed.some((rival) => {
      if (rival === old || !plausible(rival, now)) return false;
      const claim = score(rival, now);
      const merged = rival.name === old.name && rival.symbol !== old.symbol && codeLikeness(old, now) >= CONVINCING;
      if (claim <= score(old, now) + TIE || merged) return false;
      return !added.some((other) => other !== now && plausible(rival, other) && score(rival, other) > claim);
    });

  const candidates = added.filter((now) => plausible(old, now));
  const ranking = ranked(candidates, (now) => score(old, now)).slice(0, MOST_CANDIDATES);
  const free = ranking.filter(({ item }) => !claimed(item));
  return leaders(free, 0, TIE);
}

async function turnoverIn(files: ChangedFile[], old: CodeSymbol, change: VersionDiff): Promise<Turnover> {
  const wanted = { text: `${old.symbol} ${textOf(old)}`, name: old.name };
  const likely = new Set([
    ...likeliestFiles(files, wordsGained, { ...wanted, most: 12 }),
    ...likeliestFiles(files, wordsLost, { ...wanted, most: 4 }).filter(({ after }) => after),
  ]);
  const turnover: Turnover = { removed: [], added: [], handedOn: new Set() };
  for (const { before, after } of likely) {
    const { removed, added } = await pairSymbols(before ?? (after && predecessorOf(after, files)), after);
    turnover.removed.push(...removed);
    // With no past to compare, a look-alike may have been there all along.
    turnover.added.push(...added.filter((now) => change.before || codeLikeness(old, now) >= CONVINCING));
  }
  return turnover;
}
