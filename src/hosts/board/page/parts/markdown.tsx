import { Square, SquareCheck } from "lucide-preact";
import MarkdownIt, { type Token } from "markdown-it";
import { type ComponentChildren, h, type JSX } from "preact";
import { useMemo } from "preact/hooks";
import { Code } from "./code.tsx";

/** Past these, text is shown as it was written: laying it out could hold the page up. */
const MOST_CHARACTERS = 100_000;
const MOST_LEVELS = 50;

/** Unlike the parser that reads checklists, this one takes little time whatever it is given. */
const parser = new MarkdownIt({ linkify: true });
// A name such as README.md is a file far more often than a site.
parser.linkify.set({ fuzzyLink: false });
// Whether a link may be followed is decided in `link`.
parser.validateLink = () => true;

/** Builds elements from the parser's tokens, so nothing in the text is ever read as HTML. Images are not fetched. */
export function Markdown({ text }: { text: string }): JSX.Element {
  return useMemo(() => <div class="prose">{rendered(text) ?? <p class="raw">{text}</p>}</div>, [text]);
}

function rendered(text: string): ComponentChildren[] | undefined {
  if (text.length > MOST_CHARACTERS) return undefined;
  const top: ComponentChildren[] = [];
  const open: { token: Token; inside: ComponentChildren[] }[] = [];
  const tokens = parser.parse(text, {}).flatMap((token) => (token.type === "inline" ? (token.children ?? []) : token));
  for (const [index, token] of tokens.entries()) {
    if (token.nesting === 1) {
      if (open.push({ token, inside: [] }) > MOST_LEVELS) return undefined;
      continue;
    }
    const closed = token.nesting === -1 ? open.pop() : undefined;
    const startsItem = tokens[index - 2]?.type === "list_item_open";
    (open.at(-1)?.inside ?? top).push(closed ? container(closed.token, closed.inside) : leaf(token, startsItem));
  }
  return top;
}

function container(token: Token, inside: ComponentChildren[]): JSX.Element {
  switch (token.type) {
    case "heading_open":
      return h(token.tag <= "h2" ? "h3" : "h4", null, inside);
    case "link_open":
      return link(`${token.attrGet("href")}`, inside);
    case "ordered_list_open":
      return <ol start={Number(token.attrGet("start") ?? 1)}>{inside}</ol>;
    default:
      // A table's cell is aligned by its style, which the parser has written.
      return h(token.tag, { style: token.attrGet("style") }, inside);
  }
}

function leaf(token: Token, startsItem: boolean): ComponentChildren {
  const { type, content, info } = token;
  switch (type) {
    case "softbreak":
      return " ";
    case "hardbreak":
      return <br />;
    case "hr":
      return <hr />;
    case "code_inline":
      return <code>{content}</code>;
    case "code_block":
    case "fence":
      return <Code code={content} language={info.trim().split(/\s/, 1)[0] ?? ""} />;
    case "image":
      return link(`${token.attrGet("src")}`, `[Image: ${content || token.attrGet("src")}]`);
    default:
      return startsItem ? withCheckbox(content) : content;
  }
}

function withCheckbox(text: string): ComponentChildren {
  const [, mark, rest] = /^\[([ xX])] (.*)/s.exec(text) ?? [];
  if (mark === undefined) return text;
  const [Box, label] = mark === " " ? [Square, "To do"] : [SquareCheck, "Done"];
  return (
    <>
      <Box class="box" role="img" aria-label={label} />
      {rest}
    </>
  );
}

function link(url: string, words: ComponentChildren): JSX.Element {
  return /^(https?:\/\/|mailto:)/i.test(url) ? (
    <a href={url} target="_blank" rel="noreferrer">
      {words}
    </a>
  ) : (
    <span title={url}>{words}</span>
  );
}
