import { parsePatch, type StructuredPatch, type StructuredPatchHunk } from "diff";
import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import { highlightedLines, languageOf } from "./highlight.tsx";
import { count } from "./words.ts";

/** A file that would take the diff past this many lines opens folded. */
const MOST_UNFOLDED_LINES = 1500;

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

/** A diff of any number of files, each of which folds. */
export function Diff({ text }: { text: string }): JSX.Element {
  const files = useMemo(() => parsed(text), [text]);
  if (!files) return <Unparsed text={text} />;
  let lines = 0;
  return (
    <div class="stack">
      <p class="quiet">
        {count(files.length, "file")} changed <Tally hunks={files.flatMap(({ hunks }) => hunks)} />
      </p>
      {files.map((file) => {
        const withThis = file.hunks.reduce((sum, hunk) => sum + hunk.lines.length, lines);
        const fits = withThis <= MOST_UNFOLDED_LINES;
        if (fits) lines = withThis;
        return <FileDiff key={pathOf(file)} file={file} startsOpen={fits} />;
      })}
    </div>
  );
}

/** A diff of one file, without its heading. */
export function Changes({ text }: { text: string }): JSX.Element {
  const file = useMemo(() => parsed(text)?.[0], [text]);
  return file?.hunks.length ? <Hunks file={file} /> : <Unparsed text={text} />;
}

function FileDiff({ file, startsOpen }: { file: StructuredPatch; startsOpen: boolean }): JSX.Element {
  const [isOpen, setOpen] = useState(startsOpen);
  const { isCreate, isDelete, isRename, isBinary, oldMode, newMode, oldFileName = "" } = file;
  const notes = [
    isCreate && "new",
    isDelete && "deleted",
    isRename && `was ${oldFileName.slice("a/".length)}`,
    isBinary && "binary",
    newMode && (oldMode || newMode !== "100644") && `mode ${newMode}`,
  ];
  return (
    <details class="panel" open={isOpen} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>
        <code>{pathOf(file)}</code>
        <span class="quiet grow">{notes.filter(Boolean).join(", ")}</span>
        <Tally hunks={file.hunks} />
      </summary>
      {isOpen && <Hunks file={file} />}
    </details>
  );
}

function Hunks({ file }: { file: StructuredPatch }): JSX.Element {
  return useMemo(() => <>{file.hunks.map((hunk) => hunkOf(hunk, languageOf(pathOf(file))))}</>, [file]);
}

const MARKS: Record<string, [look: string, before: boolean, after: boolean]> = {
  "+": ["added", false, true],
  "-": ["removed", true, false],
  "\\": ["remark", false, false],
};

function hunkOf({ oldStart, newStart, lines }: StructuredPatchHunk, language: string): JSX.Element {
  const marks = lines.map((line) => MARKS[line.charAt(0)] ?? (["", true, true] as const));
  // Each side is highlighted by itself, since the two together are not a program.
  const side = (which: 1 | 2) => {
    const own = lines.filter((_, index) => marks[index]?.[which]).map((line) => line.slice(1));
    return highlightedLines(own.join("\n"), language).entries();
  };
  const [before, after] = [side(1), side(2)];
  return (
    <div class="code hunk">
      {marks.map(([look, isBefore, isAfter], index) => {
        const [old, now] = [isBefore ? before.next().value : undefined, isAfter ? after.next().value : undefined];
        return (
          <div key={index} class={look}>
            <i data-number={old && oldStart + old[0]} />
            <i data-number={now && newStart + now[0]} />
            <code>{(now ?? old)?.[1] ?? lines[index]?.slice(2)}</code>
          </div>
        );
      })}
    </div>
  );
}

function Tally({ hunks }: { hunks: StructuredPatchHunk[] }): JSX.Element {
  const marked = (mark: string) => hunks.flatMap(({ lines }) => lines).filter((line) => line[0] === mark).length;
  return (
    <span class="tally">
      <span class="added">+{marked("+")}</span> <span class="removed">−{marked("-")}</span>
    </span>
  );
}

function Unparsed({ text }: { text: string }): JSX.Element {
  return <pre class="output">{text}</pre>;
}

/** A diff that was cut short for its size does not parse, and is shown as it is. */
function parsed(text: string): StructuredPatch[] | undefined {
  try {
    return /\n\[\d+ more characters cut]$/.test(text) ? undefined : parsePatch(text);
  } catch {
    return undefined;
  }
}

function pathOf({ oldFileName = "", newFileName = "" }: StructuredPatch): string {
  return (newFileName === "/dev/null" ? oldFileName : newFileName).slice("b/".length);
}
