import { guessStatus } from "../../model/status-words.ts";
import { DEFAULT_PRIORITY, type Kind, type Status } from "../../model/task.ts";
import { foldWord, parseKind, parsePriority, parseStatus } from "../../model/vocabulary.ts";
import { toTime } from "../../platform/store/read-task-file.ts";
import type { Fields } from "./json.ts";
import { plain, plainWord } from "./plain.ts";
import { type Remarks, refusal } from "./remarks.ts";

/** Jira's "15/Feb/26 12:25 PM", and "Tue Aug 23 2022 13:54:01 GMT+0000" in Linear's exports. */
const MONTH_BY_NAME =
  /^(?:\w{3},? (?=\d|\w{3} ))?(?:(?<day>\d\d?)[/ -])?(?<month>[a-z]{3})[a-z]*[/ -](?:(?<dayAfter>\d\d?),? )?(?<year>\d{4}|\d\d),?(?: (?<clock>\d\d?:[\d:]+(?: [ap]m)?))?(?: (?<zone>GMT[+-]\d{4}))?$/i;
const OPEN_WORDS = ["pending"];
const SEVERITIES = ["blocker", "severe", "major", "minor", "trivial"];
const KIND_WORDS: Record<string, Kind> = { enhancement: "feature", story: "feature", defect: "bug" };

/**
 * One item's keys and values in another tool. Reading a key, in any spelling, uses it up. What is left over
 * has no counterpart, and neither has a value that had to be guessed at: `rest` gives both, to be kept.
 */
export class ForeignRecord {
  readonly where: string;
  /** What remarks call the item. */
  name: string;
  readonly #remarks: Remarks;
  readonly #unread: Map<string, unknown>;
  readonly #spellings = new Map<string, string>();

  constructor(fields: Fields, where: string, remarks: Remarks) {
    this.where = where;
    this.name = where;
    this.#remarks = remarks;
    this.#unread = new Map(Object.entries(fields).filter(([, value]) => !isEmpty(value)));
    for (const key of this.#unread.keys()) {
      const folded = foldWord(plain(key));
      if (!this.#spellings.has(folded)) this.#spellings.set(folded, key);
    }
  }

  take(key: string): unknown {
    const spelling = this.#spellings.get(foldWord(key)) ?? key;
    const value = this.#unread.get(spelling);
    this.#unread.delete(spelling);
    return value;
  }

  /** Looks at a plain value without using it up. */
  peek(key: string): string | undefined {
    const value = this.#unread.get(this.#spellings.get(foldWord(key)) ?? key);
    return value === undefined || typeof value === "object" ? undefined : String(value).trim();
  }

  /** Looks at a word from a list, such as a status, without using it up. */
  word(key: string): string | undefined {
    const text = this.peek(key);
    return text && plainWord(text);
  }

  /** Databases write these as 1 and 0. */
  flag(key: string): boolean {
    return /^(true|yes|1)$/i.test(this.word(key) ?? "");
  }

  /** An object, such as an issue's parent. */
  record(key: string): ForeignRecord | undefined {
    return this.records(key)[0];
  }

  text(key: string): string | undefined {
    const value = this.take(key);
    if (typeof value !== "object") return value === undefined ? value : String(value).trim();
    this.keep(key, value);
    return undefined;
  }

  /** This item's id, or another's. */
  id(key: string): string | undefined {
    const text = this.text(key);
    return text && plainWord(text);
  }

  required(key: string): string {
    const value = this.text(key);
    if (!value) throw refusal(this.where, `this item has no ${key}. Give it one, or check --format.`);
    return value;
  }

  /** A list, or one text with commas. */
  list(key: string): string[] {
    const value = this.take(key) ?? [];
    const values = Array.isArray(value) ? value : typeof value === "string" ? value.split(/[,，]/) : [value];
    if (values.some((item) => typeof item === "object" && item !== null)) {
      throw refusal(this.where, `${key} must be a list of plain values.`);
    }
    return values.map((item) => String(item ?? "").trim()).filter(Boolean);
  }

  /** A list of ids or labels. */
  names(key: string): string[] {
    return this.list(key).map(plainWord);
  }

  /** A list of objects, such as subtasks. */
  records(key: string, whereOf = (_index: number) => this.where): ForeignRecord[] {
    return [this.take(key) ?? []].flat().map((value, index) => {
      if (typeof value !== "object" || !value) throw refusal(whereOf(index), `${key} must be a list of objects.`);
      return new ForeignRecord(value as Fields, whereOf(index), this.#remarks);
    });
  }

  /** `meaning` is what the source itself says of a word that is its users' own. */
  status(key = "status", meaning?: (word: string) => Status | undefined): Status {
    const guess = (word: string) => meaning?.(word) ?? guessStatus(word) ?? "open";
    const parse = (word: string) => (OPEN_WORDS.includes(foldWord(word)) ? "open" : parseStatus(word));
    return this.#parsed(key, parse, guess) ?? "open";
  }

  kind(key: string): Kind {
    const guess = (word: string) => (Object.hasOwn(KIND_WORDS, foldWord(word)) && KIND_WORDS[foldWord(word)]) || "task";
    return this.#parsed(key, parseKind, guess) ?? "task";
  }

  priority(otherwise = DEFAULT_PRIORITY): number {
    const guess = (word: string) => {
      const rank = SEVERITIES.indexOf(foldWord(word));
      return Math.min(4, Number(/^p?(\d+)\b/i.exec(word)?.[1] ?? (rank < 0 ? otherwise : rank)));
    };
    return this.#parsed("priority", parsePriority, guess) ?? otherwise;
  }

  time(key: string): number | undefined {
    const text = this.text(key);
    const time = text === undefined ? text : timeOf(text);
    if (text !== undefined && time === undefined) {
      this.keep(key, text);
      this.#remarks.add(`The ${key} is not a date such as 2026-12-01, and is kept as text`, this.name);
    }
    return time;
  }

  /** Markdown from several keys, each under its heading. */
  sections(headings: Record<string, string>): string {
    const parts = Object.entries(headings).flatMap(([key, heading]) => {
      const text = this.text(key);
      return text ? [heading ? `## ${heading}\n\n${text}` : text] : [];
    });
    return parts.join("\n\n");
  }

  keep(key: string, value: unknown): void {
    if (!isEmpty(value)) this.#unread.set(key, value);
  }

  rest(): Fields {
    return Object.fromEntries(this.#unread);
  }

  #parsed<T>(key: string, parse: (text: string) => T, guess: (text: string) => T): T | undefined {
    const text = this.text(key);
    if (text === undefined) return text;
    const word = plainWord(text);
    const known = attempt(parse, word);
    if (known !== undefined) return known;
    const guessed = guess(word);
    this.keep(`original ${key}`, text);
    this.#remarks.add(`The ${key} "${word}" was read as ${guessed}`, this.name);
    return guessed;
  }
}

/** A date with its month in figures first or second could be either way round, so it is not read. */
export function timeOf(typed: string): number | undefined {
  const text = plain(typed);
  const written = MONTH_BY_NAME.exec(text.replace(/\s+/g, " ").replace(/ \(.*\)$/, ""));
  if (!written) return attempt(toTime, text.replace(/^(\d{4})\/(\d\d)\/(\d\d)/, "$1-$2-$3"));
  const { day, month, dayAfter, year = "", clock = "", zone = "UTC" } = written.groups ?? {};
  return Date.parse(`${day ?? dayAfter} ${month} ${year.padStart(4, "20")} ${clock} ${zone}`) || undefined;
}

function attempt<T>(parse: (text: string) => T, text: string): T | undefined {
  try {
    return parse(text);
  } catch {
    return undefined;
  }
}

function isEmpty(value: unknown): boolean {
  return (
    value == null || (typeof value === "string" && value.trim() === "") || (Array.isArray(value) && value.length === 0)
  );
}
