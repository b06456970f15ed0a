import { parse } from "smol-toml";
import type { Reader } from "../entries.ts";
import { elementAt, type IsSet, keyAt } from "./data.ts";
import { partsOf, type Span, type SpanList } from "./spans.ts";

interface Token {
  text: string;
  start: number;
  end: number;
}

const TOKEN =
  /"""(?:\\[\s\S]|[^\\])*?"{3,5}|'''[\s\S]*?'{3,5}|"(?:\\.|[^"\\])*"|'[^']*'|#.*|[[\]{},=\n]|[^\s"'#[\]{},=]+/g;

/** The parser gives no positions, so it only vouches for the text, which is then cut up by its tokens. */
export function tomlReader(isSet: IsSet): Reader {
  return (text) => {
    const spans = new Scanner(text, isSet).document();
    return { parts: partsOf(text, [{ start: 0, end: text.length, spans }]), faults: isValid(text) ? 0 : 1 };
  };
}

function isValid(text: string): boolean {
  try {
    parse(text, { integersAsBigInt: true });
    return true;
  } catch {
    return false;
  }
}

class Scanner {
  readonly #text: string;
  readonly #isSet: IsSet;
  readonly #tokens: Token[];
  #at = 0;

  constructor(text: string, isSet: IsSet) {
    this.#text = text;
    this.#isSet = isSet;
    this.#tokens = [...text.matchAll(TOKEN)]
      .filter(([token]) => !token.startsWith("#"))
      .map(({ 0: token, index }) => ({ text: token, start: index, end: index + token.length }));
  }

  document(): Span[] {
    const spans = this.#pairs([]);
    let element: { path: string; span: Span } | undefined;
    while (this.#next) {
      const { span, path, isElement } = this.#table();
      // A table under an array's element is part of that element.
      if (element && path.startsWith(`${element.path}.`)) {
        element.span.lists?.[0]?.spans.push(span);
        element.span.end = span.end;
        continue;
      }
      spans.push(span);
      element = isElement ? { path, span } : undefined;
    }
    return spans;
  }

  #table(): { span: Span; path: string; isElement: boolean } {
    const { start } = this.#next as Token;
    const header = this.#takeUntil("\n");
    const isElement = header[1]?.text === "[";
    const keys = keysIn(header.filter(({ text }) => text !== "[" && text !== "]"));
    const opened = this.#end;
    const spans = this.#pairs(keys);
    const range = {
      start,
      end: spans.at(-1)?.end ?? opened,
      lists: [{ start: opened, end: this.#text.length, spans }],
    };

    const path = keys.join(".");
    const [label, version] = ["name", "version"].map((key) => spans.find(({ name }) => name === key));
    const labels = [label, version].flatMap((pair) => (pair ? this.#text.slice(pair.start, pair.end) : []));
    const name = [`[${path}]`, ...(isElement ? labels : [])].join(" ");
    // Without names, the elements of an array are told apart only by their order.
    const span: Span =
      isElement && !label
        ? { kind: "other", name, defines: [], ...range }
        : { kind: "section", name, defines: [name], sortsAs: name, gathers: !isElement && this.#isSet(keys), ...range };
    return { span, path, isElement };
  }

  #pairs(table: string[]): Span[] {
    const spans: Span[] = [];
    while (this.#skipBreaks() && this.#next?.text !== "[") spans.push(this.#pair(table));
    return spans;
  }

  #pair(table: string[]): Span {
    const { start } = this.#next as Token;
    const keys = keysIn(this.#takeUntil("="));
    this.#at++;
    const path = [...table, ...keys];
    const lists = this.#value(path);
    const name = keys.join(".");
    return { ...keyAt(path, this.#isSet), name, defines: [name], sortsAs: name, start, end: this.#end, lists };
  }

  #element(path: string[]): Span {
    const first = this.#next as Token;
    const lists = this.#value([...path, ""]);
    if (this.#next === first) this.#at++;
    const written = this.#text.slice(first.start, this.#end);
    const label = /^(?:\{\s*name\s*=\s*)?(["'])(.*?)\1/.exec(written)?.[2];
    return { ...elementAt(path, this.#isSet, label, written), start: first.start, end: this.#end, lists };
  }

  #value(path: string[]): SpanList[] {
    const open = this.#next;
    if (open?.text !== "[" && open?.text !== "{") {
      this.#takeUntil(",", "]", "}", "\n");
      return [];
    }
    this.#at++;
    const spans: Span[] = [];
    while (this.#skipBreaks() && this.#next?.text !== (open.text === "[" ? "]" : "}"))
      spans.push(open.text === "[" ? this.#element(path) : this.#pair(path));
    this.#at++;
    return [{ start: open.end, end: this.#end - 1, spans, separator: "," }];
  }

  /** Returns whether anything is left. */
  #skipBreaks(): boolean {
    while (this.#next?.text === "\n" || this.#next?.text === ",") this.#at++;
    return this.#next !== undefined;
  }

  #takeUntil(...stops: string[]): Token[] {
    const from = this.#at;
    while (this.#next && !stops.includes(this.#next.text)) this.#at++;
    return this.#tokens.slice(from, this.#at);
  }

  get #next(): Token | undefined {
    return this.#tokens[this.#at];
  }

  /** Of the last token that was taken. */
  get #end(): number {
    return this.#tokens[this.#at - 1]?.end ?? this.#text.length;
  }
}

function keysIn(tokens: Token[]): string[] {
  return tokens.flatMap(({ text }) => (/^["']/.test(text) ? [text.slice(1, -1)] : text.split(".").filter(Boolean)));
}
