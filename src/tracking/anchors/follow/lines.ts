import { type Bag, bagOf, partsOf, similarity } from "../similarity.ts";
import type { CodePlace } from "../source.ts";
import { bracketsLeftOpen } from "../syntax/blocks.ts";
import { align, lineLikeness } from "./alignment.ts";
import { copiesIn, type Line, type LineList, likenessOfLines, linesOf, placeOf, staysInBlock } from "./line-list.ts";
import type { FollowedCode } from "./step.ts";
import { bestWindow } from "./window.ts";

/** Indexes into a list of lines. The end is exclusive. */
interface Stretch {
  from: number;
  to: number;
}

/** How alike text must be: where the old text was, and where other lines changed too. */
const [IN_PLACE, NEARBY] = [0.4, 0.65];
const MOST_LINES_GROWN = 12;

/** Follows lines from the symbol or file that held them into what that became. */
export function followWithin(old: CodePlace, before: CodePlace, after: CodePlace): FollowedCode {
  const edit = new Edit(linesOf(before), linesOf(after));
  const { first, lines } = linesOf(old);
  const span = { from: first - edit.olds.first, to: first - edit.olds.first + lines.length };
  const answer = (found: Stretch[], unsure = false) => ({
    places: found.map(({ from, to }) => placeOf(edit.news, from, to)),
    unsure,
  });

  const stood = edit.whereItStood(span);
  const isRival = (copy: Stretch) =>
    !stood ||
    ((copy.to <= stood.from || stood.to <= copy.from) &&
      (edit.isUnderSame(span, copy) || !edit.isUnderSame(span, stood)));
  const copies = edit.newCopiesOf(span).filter(isRival);
  if (stood && (copies.length === 0 || edit.isSame(span, stood)))
    return answer([stood], edit.isInStrangeBlock(span, stood));
  // There is an edit in its place, or a copy out of it, or both. Whichever has kept more neighbours is believed.
  const rivals = [...(stood ? [stood] : []), ...copies];
  const most = Math.max(...rivals.map((each) => edit.neighboursKept(span, each)));
  const leading = rivals.filter((each) => edit.neighboursKept(span, each) === most);
  const found = most === 0 ? copies : leading;
  return answer(
    found,
    found.some(
      (each) =>
        edit.isInStrangeBlock(span, each) || (most === 0 && !edit.news.isProgram && !edit.isUnderSame(span, each)),
    ),
  );
}

/** Two versions of some lines, and which became which. */
class Edit {
  readonly olds: LineList;
  readonly news: LineList;
  readonly #images: number[];

  constructor(olds: LineList, news: LineList) {
    this.olds = olds;
    this.news = news;
    this.#images = align(olds, news);
  }

  isSame(span: Stretch, now: Stretch): boolean {
    const [olds, news] = [this.#old(span), this.#new(now)];
    return olds.length === news.length && copiesIn(news, olds).length > 0;
  }

  /** Copies of the span, other than those that were there before. */
  newCopiesOf(span: Stretch): Stretch[] {
    const wanted = this.#old(span);
    const taken = new Set(this.#images.filter((now, at) => (at < span.from || at >= span.to) && this.#isKept(at, now)));
    const starts = copiesIn(this.news.lines, wanted);
    const fresh = starts.filter((start) => wanted.some(({ isWordy }, at) => isWordy && !taken.has(start + at)));
    return fresh.map((from) => ({ from, to: from + wanted.length }));
  }

  /** On how many of its two sides a stretch has the line that the span had there. */
  neighboursKept(span: Stretch, now: Stretch): number {
    const sides = ({ lines }: LineList, { from, to }: Stretch) => [
      lines.slice(0, from).findLast(({ isWordy }) => isWordy),
      lines.slice(to).find(({ isWordy }) => isWordy),
    ];
    const news = sides(this.news, now);
    return sides(this.olds, span).filter((old, side) => {
      const line = news[side];
      return old && line ? lineLikeness(old, line, this.news.isProgram) >= NEARBY : old === line;
    }).length;
  }

  /** Whether it is indented under the same line as the span was. */
  isUnderSame(span: Stretch, now: Stretch): boolean {
    const [old, line] = this.#openings(span, now);
    return !old || !line || staysInBlock(old, line);
  }

  /** Under another heading, among other lines: it may be a new block that has the old one's boilerplate. */
  isInStrangeBlock(span: Stretch, now: Stretch): boolean {
    const [old, line] = this.#openings(span, now);
    if (!old || !line || this.news.isProgram) return false;
    let [head, heir] = [old.head, line.head];
    while (head && heir && head.key === heir.key) [head, heir] = [head.head, heir.head];
    if (!head || !heir) return false;
    const rest = (lines: Line[], top: Line, own: Line[]) =>
      lines.filter((each) => each.isWordy && isUnder(each, top) && !own.includes(each));
    const [was, is] = [rest(this.olds.lines, head, this.#old(span)), rest(this.news.lines, heir, this.#new(now))];
    const stayed = was.filter(({ key }) => is.some((each) => each.key === key));
    return stayed.length < (2 / 3) * Math.max(was.length, is.length, 1) && likenessOfLines([head], [heir]) < 0.9;
  }

  /** What is now between the span's surviving neighbours and is enough like it. */
  whereItStood(span: Stretch): Stretch | undefined {
    const [top, bottom] = [this.#imageAbove(span.from), this.#imageBelow(span.to - 1)];
    const olds = this.#old(span);
    const isAlone = top.old === span.from - 1 && bottom.old === span.to;
    const hasWords = olds.some(({ isWordy }) => isWordy);
    const matched = [...olds.keys()].filter(
      (at) => (olds[at]?.isWordy || !hasWords) && this.#image(span.from + at) >= 0,
    );
    const [first, last] = [matched[0], matched.at(-1)];
    const room = { from: top.now + 1, to: bottom.now };
    const found =
      first === undefined || last === undefined
        ? isAlone && room.to - room.from === olds.length
          ? room
          : this.#rewritten(span, room)
        : { from: this.#start(span, span.from + first), to: this.#end(span, span.from + last) };
    if (!found) return undefined;
    const now = this.#grown(olds, found, room);
    const survivors = matched.filter((at) => this.#isKept(span.from + at, this.#image(span.from + at))).length;
    const isFramed = survivors > 0 && this.#image(span.from) >= 0 && this.#image(span.to - 1) >= 0;
    const [only, another] = olds;
    const [heir, more] = this.#new(now);
    const likeness =
      only && heir && !another && !more
        ? lineLikeness(only, heir, this.news.isProgram)
        : likenessOfLines(olds, this.#new(now));
    const isPlaced = isAlone || survivors > 0 || this.neighboursKept(span, now) === 2;
    const isRenamed =
      isAlone && this.news.isProgram && similarity(namePartsIn(olds), namePartsIn(this.#new(now))) >= IN_PLACE;
    return isFramed || isRenamed || likeness >= (isPlaced ? IN_PLACE : NEARBY) ? now : undefined;
  }

  /** No line of it survives as a line, as when a paragraph is wrapped anew. */
  #rewritten(span: Stretch, room: Stretch): Stretch | undefined {
    const wanted = bagOf(this.#old(span).flatMap(({ tokens }) => tokens));
    const { from, to, score } = bestWindow(
      this.#new(room).map(({ tokens }) => tokens),
      wanted,
      span.to - span.from,
    );
    return score > 0 ? { from: room.from + from, to: room.from + to } : undefined;
  }

  /** Old lines at the span's start that have no image were reworded into the new lines that are in their place. */
  #start(span: Stretch, matched: number): number {
    const first = this.#images.findIndex((now, at) => at >= span.from && now >= 0 && at <= matched);
    const above = this.#imageAbove(first);
    return this.#image(first) - shareOf(first - span.from, first - above.old - 1, this.#image(first) - above.now - 1);
  }

  #end(span: Stretch, matched: number): number {
    const last = this.#images.findLastIndex((now, at) => at < span.to && now >= 0 && at >= matched);
    const below = this.#imageBelow(last);
    return this.#image(last) + 1 + shareOf(span.to - 1 - last, below.old - last - 1, below.now - this.#image(last) - 1);
  }

  /** Takes in lines beside it that have more of the old text, as when a formatter spreads a statement out. */
  #grown(olds: Line[], found: Stretch, room: Stretch): Stretch {
    let now = found;
    const likeness = (stretch: Stretch) => likenessOfLines(olds, this.#new(stretch));
    for (let more = 1; more <= MOST_LINES_GROWN; more++) {
      const longer = { ...now, to: Math.min(room.to, found.to + more) };
      if (likeness(longer) > likeness(now)) now = longer;
    }
    for (let more = 1; more <= MOST_LINES_GROWN; more++) {
      const longer = { ...now, from: Math.max(room.from, found.from - more) };
      if (likeness(longer) > likeness(now)) now = longer;
    }
    const isBlank = (line?: Line) => line?.key === "";
    let { from, to } = withClosers(this.news, now, room.to, olds);
    while (from < to - 1 && isBlank(this.news.lines[from]) && !isBlank(olds[0])) from++;
    while (from < to - 1 && isBlank(this.news.lines[to - 1]) && !isBlank(olds.at(-1))) to--;
    return { from, to };
  }

  #openings(span: Stretch, now: Stretch): (Line | undefined)[] {
    return [this.#old(span), this.#new(now)].map((lines) => lines.find(({ isWordy }) => isWordy));
  }

  #imageAbove(line: number): { old: number; now: number } {
    const old = this.#images.findLastIndex((now, at) => at < line && now >= 0);
    return { old, now: this.#image(old) };
  }

  #imageBelow(line: number): { old: number; now: number } {
    const old = this.#images.findIndex((now, at) => at > line && now >= 0);
    return old < 0 ? { old: this.olds.lines.length, now: this.news.lines.length } : { old, now: this.#image(old) };
  }

  #image(old: number): number {
    return this.#images[old] ?? -1;
  }

  #isKept(old: number, now: number): boolean {
    return this.olds.lines[old]?.key === this.news.lines[now]?.key;
  }

  #old({ from, to }: Stretch): Line[] {
    return this.olds.lines.slice(from, to);
  }

  #new({ from, to }: Stretch): Line[] {
    return this.news.lines.slice(from, to);
  }
}

/** How many of the `written` lines stand for `own` of the `replaced` ones. Far more than that are other code. */
function shareOf(own: number, replaced: number, written: number): number {
  if (own === 0) return 0;
  const share = Math.round((written * own) / replaced);
  return share > 2 * own + 1 ? own : share;
}

function namePartsIn(lines: Line[]): Bag {
  return bagOf(lines.flatMap(({ tokens }) => tokens.flatMap(partsOf)));
}

function isUnder(line: Line, head: Line): boolean {
  let above = line.head;
  while (above && above !== head) above = above.head;
  return above === head;
}

/** Closing brackets have no tokens, so likeness stops short of them. Takes as many as the old lines closed. */
export function withClosers({ lines }: LineList, { from, to }: Stretch, limit: number, olds: Line[]): Stretch {
  const open = (some: Line[]) => bracketsLeftOpen(some.map(({ key }) => key).join("\n"));
  let end = to;
  while (end < limit && lines[end]?.isWordy === false && open(lines.slice(from, end)) > open(olds)) end++;
  return { from, to: end };
}
