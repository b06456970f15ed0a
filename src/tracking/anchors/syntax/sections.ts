import MarkdownIt from "markdown-it";
import type { CodeFile } from "../source.ts";
import type { CodeSymbol } from "./outline.ts";

const FRONT_MATTER = /^---\n[\s\S]*?\n---(?=\n)/;
const markdown = new MarkdownIt({ html: true });
markdown.core.ruler.enableOnly(["normalize", "block"]);

/** Each heading of a Markdown file, with all that comes before the next one of its level or a higher. */
export function sectionsOf(source: CodeFile): CodeSymbol[] {
  const { text } = source;
  const tokens = markdown.parse(
    text.replace(FRONT_MATTER, (matter) => matter.replace(/.+/g, "")),
    {},
  );
  const sections: CodeSymbol[] = [];
  const open: { tag: string; section: CodeSymbol }[] = [];
  const closeFrom = (tag: string, offset: number) => {
    for (let last = open.at(-1); last && last.tag >= tag; open.pop(), last = open.at(-1)) {
      last.section.end = last.section.start + text.slice(last.section.start, offset).trimEnd().length;
    }
  };
  for (const [index, { type, tag, level, map }] of tokens.entries()) {
    if (type !== "heading_open" || level > 0 || !map) continue;
    const { start, end } = source.rangeOfLines(map[0] + 1, map[1]);
    closeFrom(tag, start);
    const name = plainTitle(tokens[index + 1]?.content ?? "");
    const parent = open.at(-1)?.section;
    const section: CodeSymbol = {
      source,
      start,
      end,
      parent,
      kind: "section",
      name,
      symbol: parent ? `${parent.symbol}.${name}` : name,
      nameAt: start,
      bodyAt: end,
      parameters: "",
      comment: "",
      broken: false,
    };
    sections.push(section);
    open.push({ tag, section });
  }
  closeFrom("h1", text.length);
  return sections;
}

/** Without its images, the addresses of its links, and its marks for code and bold. */
function plainTitle(written: string): string {
  const title = written.replace(/!\[[^\]]*\]\([^)]*\)/g, "").replace(/\[([^\]]*)\]\([^)]*\)|`|\*\*/g, "$1");
  return title.replace(/\s+/g, " ").trim() || "untitled";
}
