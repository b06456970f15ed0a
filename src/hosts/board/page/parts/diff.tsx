import { parsePatch, type StructuredPatch, type StructuredPatchHunk } from "diff";
import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import { filesInDiff, headingIfCut } from "../../../../model/diff.ts";
import type { Place } from "../review/comments.ts";
import { useRead } from "../state/api.ts";
import { Problem } from "./basics.tsx";
import { highlightedLines, languageOf } from "./highlight.tsx";
import { count } from "./words.ts";

/** A file that would take the diff past this many lines opens folded. */
const MOST_UNFOLDED_LINES = 1500;

/** Gives what to add to a line. */
type Beside = (place: Place) => JSX.Element;

interface ChangedFile extends StructuredPatch {
  /** Only its heading came. */
  isCut: boolean;
}

/** A diff of any number of files, each of which folds. A large file's lines are read from `commit` on request. */
export function Diff({ text, commit = "", beside }: { text: string; commit?: string; beside?: Beside }): JSX.Element {
  const files = useMemo(() => filesOf(text), [text]);
  if (!files) return <Unparsed text={text} />;
  const cut = files.filter(({ isCut }) => isCut).length;
  let lines = 0;
  return (
    <div class="stack">
      <p class="quiet">
        {count(files.length, "file")} changed <Tally hunks={files.flatMap(({ hunks }) => hunks)} />
        {cut > 0 && `, not counting ${count(cut, "very large file")}`}
      </p>
      {files.map((file, index) => {
        const withThis = file.hunks.reduce((sum, hunk) => sum + hunk.lines.length, lines);
        const fits = withThis <= MOST_UNFOLDED_LINES && !file.isCut;
        if (fits) lines = withThis;
        return (
          <FileDiff key={`${commit} ${index}`} file={file} startsOpen={fits}>
            {file.isCut ? <LargeFile commit={commit} file={index} /> : <Hunks file={file} beside={beside} />}
          </FileDiff>
        );
      })}
    </div>
  );
}

/** A diff of one file, without its heading. */
export function Changes({ text }: { text: string }): JSX.Element {
  const file = useMemo(() => parsed(text)?.[0], [text]);
  return file?.hunks.length ? <Hunks file={file} /> : <Unparsed text={text} />;
}

function FileDiff(props: { file: ChangedFile; startsOpen: boolean; children: JSX.Element }): JSX.Element {
  const { file, startsOpen, children } = props;
  const [isOpen, setOpen] = useState(startsOpen);
  const { isCreate, isDelete, isRename, isBinary, oldMode, newMode, oldFileName = "" } = file;
  const notes = [
    isCreate && "new",
    isDelete && "deleted",
    isRename && `was ${oldFileName.slice("a/".length)}`,
    isBinary && "binary",
    file.isCut && "very large",
    newMode && (oldMode || newMode !== "100644") && `mode ${newMode}`,
  ];
  return (
    <details class="panel" open={isOpen} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>
        <code>{pathOf(file)}</code>
        <span class="quiet grow">{notes.filter(Boolean).join(", ")}</span>
        {!file.isCut && <Tally hunks={file.hunks} />}
      </summary>
      {isOpen && children}
    </details>
  );
}

function LargeFile({ commit, file }: { commit: string; file: number }): JSX.Element {
  const [part, setPart] = useState(0);
  const { data, error } = useRead("diff", { commit, file, part });
  if (!data) return <Problem error={error} />;
  return (
    <>
      <div class="panel-foot">
        <span class="grow">
          Part {part + 1} of {data.parts}
        </span>
        <button type="button" disabled={part === 0} onClick={() => setPart(part - 1)}>
          Previous
        </button>
        <button type="button" disabled={part + 1 >= data.parts} onClick={() => setPart(part + 1)}>
          Next
        </button>
      </div>
      <Unparsed text={data.text} />
    </>
  );
}

function Hunks({ file, beside }: { file: StructuredPatch; beside?: Beside }): JSX.Element {
  return useMemo(() => <>{file.hunks.map((hunk) => hunkOf(hunk, pathOf(file), beside))}</>, [file]);
}

const MARKS: Record<string, [look: string, before: boolean, after: boolean]> = {
  "+": ["added", false, true],
  "-": ["removed", true, false],
  "\\": ["remark", false, false],
};

function hunkOf({ oldStart, newStart, lines }: StructuredPatchHunk, path: string, beside?: Beside): JSX.Element {
  const marks = lines.map((line) => MARKS[line.charAt(0)] ?? (["", true, true] as const));
  // Each side is highlighted by itself, since the two together are not a program.
  const side = (which: 1 | 2) => {
    const own = lines.filter((_, index) => marks[index]?.[which]).map((line) => line.slice(1));
    return highlightedLines(own.join("\n"), languageOf(path)).entries();
  };
  const [before, after] = [side(1), side(2)];
  return (
    <div class="code hunk">
      {marks.map(([look, isBefore, isAfter], index) => {
        const [old, now] = [isBefore ? before.next().value : undefined, isAfter ? after.next().value : undefined];
        const line = now ? newStart + now[0] : old && oldStart + old[0];
        return (
          <div key={index} class={look}>
            <i data-number={old && oldStart + old[0]} />
            <i data-number={now && newStart + now[0]} />
            <code>{(now ?? old)?.[1] ?? lines[index]?.slice(2)}</code>
            {line !== undefined && beside?.({ path, line, isOld: !now, code: lines[index]?.slice(1) ?? "" })}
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

function filesOf(diff: string): ChangedFile[] | undefined {
  const files = filesInDiff(diff).map((text) => {
    const heading = headingIfCut(text);
    const file = parsed(heading ?? text)?.[0];
    return file && { ...file, isCut: heading !== undefined };
  });
  return files.every((file) => file !== undefined) ? files : undefined;
}

function parsed(text: string): StructuredPatch[] | undefined {
  try {
    return parsePatch(text);
  } catch {
    return undefined;
  }
}

function pathOf({ oldFileName = "", newFileName = "" }: StructuredPatch): string {
  return (newFileName === "/dev/null" ? oldFileName : newFileName).slice("b/".length);
}
