import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import { highlightedLines } from "./highlight.tsx";

export function Code({ code, language, from }: { code: string; language: string; from?: number }): JSX.Element {
  const lines = useMemo(() => highlightedLines(code.replace(/\n$/, ""), language), [code, language]);
  return (
    <div class="code">
      {lines.map((line, index) => (
        <div key={index}>
          {from !== undefined && <i data-number={from + index} />}
          <code>{line}</code>
        </div>
      ))}
    </div>
  );
}
