import type { RootContent } from "hast";
import bash from "highlight.js/lib/languages/bash";
import c from "highlight.js/lib/languages/c";
import cpp from "highlight.js/lib/languages/cpp";
import csharp from "highlight.js/lib/languages/csharp";
import css from "highlight.js/lib/languages/css";
import go from "highlight.js/lib/languages/go";
import ini from "highlight.js/lib/languages/ini";
import java from "highlight.js/lib/languages/java";
import javascript from "highlight.js/lib/languages/javascript";
import json from "highlight.js/lib/languages/json";
import php from "highlight.js/lib/languages/php";
import python from "highlight.js/lib/languages/python";
import ruby from "highlight.js/lib/languages/ruby";
import rust from "highlight.js/lib/languages/rust";
import sql from "highlight.js/lib/languages/sql";
import typescript from "highlight.js/lib/languages/typescript";
import xml from "highlight.js/lib/languages/xml";
import yaml from "highlight.js/lib/languages/yaml";
import { createLowlight } from "lowlight";
import type { JSX } from "preact";

const MOST_HIGHLIGHTED = 50_000;
/** These reorder a line, or end it for a compiler but not on screen. */
const MISLEADING = /[\u2028-\u202e\u2066-\u2069]|\r(?!\n|$)/g;

let lowlight: ReturnType<typeof createLowlight> | undefined;

/** `language` is a name or a file extension. Characters that would make code read otherwise than it runs are spelled out. */
export function highlightedLines(source: string, language: string): JSX.Element[][] {
  lowlight ??= createLowlight({
    ...{ bash, c, cpp, csharp, css, go, ini, java, javascript },
    ...{ json, php, python, ruby, rust, sql, typescript, xml, yaml },
  });
  const code = source.replace(
    MISLEADING,
    (mark) => `<U+${mark.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}>`,
  );
  const isKnown = code.length <= MOST_HIGHLIGHTED && lowlight.registered(language);
  const nodes: RootContent[] = isKnown ? lowlight.highlight(language, code).children : [{ type: "text", value: code }];

  const lines: JSX.Element[][] = [[]];
  function add(node: RootContent, look?: string): void {
    if (node.type === "element")
      for (const child of node.children) add(child, [node.properties.className].flat().join(" "));
    if (node.type !== "text") return;
    for (const [index, text] of node.value.split("\n").entries()) {
      if (index > 0) lines.push([]);
      if (text) lines.at(-1)?.push(<span class={look}>{text}</span>);
    }
  }
  for (const node of nodes) add(node);
  return lines;
}

export function languageOf(path: string): string {
  return path.slice(path.lastIndexOf(".") + 1);
}
