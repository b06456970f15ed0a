import { Square, SquareCheck } from "lucide-preact";
import type { Nodes, Parents, Table } from "mdast";
import { fromMarkdown } from "mdast-util-from-markdown";
import { gfmFromMarkdown } from "mdast-util-gfm";
import { gfm } from "micromark-extension-gfm";
import { type ComponentChildren, h, type JSX } from "preact";
import { useMemo } from "preact/hooks";
import { Code } from "./code.tsx";

/** Past these, text is shown as it was written: parsing it could hold the page up. */
const MOST_CHARACTERS = 50_000;
const MOST_LEVELS = 50;

const TAGS: Partial<Record<Nodes["type"], string>> = {
  paragraph: "p",
  blockquote: "blockquote",
  emphasis: "em",
  strong: "strong",
  delete: "del",
};

/** Builds elements from the syntax tree, so nothing in the text is ever read as HTML. Images are not fetched. */
export function Markdown({ text }: { text: string }): JSX.Element {
  return useMemo(
    () => <div class="prose">{text.length > MOST_CHARACTERS ? asWritten(text) : rendered(text)}</div>,
    [text],
  );
}

function rendered(text: string): ComponentChildren {
  const tree = fromMarkdown(text, { extensions: [gfm()], mdastExtensions: [gfmFromMarkdown()] });
  const targets = new Map(
    tree.children.flatMap((node) => (node.type === "definition" ? [[node.identifier, node.url]] : [])),
  );
  const sourceOf = ({ position }: Nodes) => text.slice(position?.start.offset, position?.end.offset);

  function render(node: Nodes, level: number): ComponentChildren {
    if (level > MOST_LEVELS) return sourceOf(node);
    const inside = (parent: Parents) => parent.children.map((child) => render(child, level + 1));
    switch (node.type) {
      case "root":
        return inside(node);
      case "text":
        return node.value;
      case "break":
        return <br />;
      case "thematicBreak":
        return <hr />;
      case "inlineCode":
        return <code>{node.value}</code>;
      case "code":
        return <Code code={node.value} language={node.lang ?? ""} />;
      case "heading":
        return h(node.depth <= 2 ? "h3" : "h4", null, inside(node));
      case "list":
        return node.ordered ? <ol start={node.start ?? 1}>{inside(node)}</ol> : <ul>{inside(node)}</ul>;
      case "listItem":
        return (
          <li>
            {node.checked === true && <SquareCheck class="box" role="img" aria-label="Done" />}
            {node.checked === false && <Square class="box" role="img" aria-label="To do" />}
            {inside(node)}
          </li>
        );
      case "table":
        return table(node, inside);
      case "link":
        return link(node.url, inside(node));
      case "linkReference":
        return link(targets.get(node.identifier), inside(node));
      case "image":
        return link(node.url, `[Image: ${node.alt || node.url}]`);
      case "definition":
        return null;
      default: {
        const tag = TAGS[node.type];
        return tag && "children" in node ? h(tag, null, inside(node)) : <span class="raw">{sourceOf(node)}</span>;
      }
    }
  }
  return render(tree, 0);
}

function link(url: string | undefined, words: ComponentChildren): JSX.Element {
  return /^(https?:\/\/|mailto:)/i.test(url ?? "") ? (
    <a href={url} target="_blank" rel="noreferrer">
      {words}
    </a>
  ) : (
    <span title={url}>{words}</span>
  );
}

function table({ children, align }: Table, inside: (cell: Parents) => ComponentChildren): JSX.Element {
  const rows = children.map((row, index) =>
    h(
      "tr",
      null,
      row.children.map((cell, column) =>
        h(index === 0 ? "th" : "td", { style: { textAlign: align?.[column] } }, inside(cell)),
      ),
    ),
  );
  return (
    <table>
      <thead>{rows[0]}</thead>
      <tbody>{rows.slice(1)}</tbody>
    </table>
  );
}

function asWritten(text: string): JSX.Element {
  return <p class="raw">{text}</p>;
}
