import fc from "fast-check";
import MarkdownIt from "markdown-it";
import { expect, test } from "vitest";
import { STATUSES } from "../../../model/task.ts";
import { formatReport, parseReport } from "./report.ts";

const markdown = new MarkdownIt({ html: true });
const pieces = fc.constantFrom(
  "```",
  "\n",
  "\n",
  "\r",
  " ",
  "\t",
  "---",
  "...",
  ": ",
  "#",
  "@all",
  "true",
  "1",
  "🌳",
  "\0",
);
const text = fc.string({ unit: fc.oneof(pieces, fc.string({ unit: "binary", maxLength: 2 })), minLength: 1 });

test("any report is read back as it was, and stays inside its code block", () => {
  const reports = fc.record({
    status: fc.constantFrom(...STATUSES),
    message: text.map((words) => words.trim()).filter(Boolean),
    data: fc.dictionary(
      text.filter((key) => key !== "__proto__"),
      text,
      { maxKeys: 3 },
    ),
  });
  fc.assert(
    fc.property(reports, (report) => {
      const comment = formatReport(report);
      expect(parseReport(comment)).toEqual(report);
      expect(parseReport(comment.replaceAll("\n", "\r\n"))).toEqual(report);
      const blocks = markdown.parse(comment, {}).filter(({ level, nesting }) => level === 0 && nesting >= 0);
      expect(blocks.map(({ type }) => type)).toEqual(["paragraph_open", "fence"]);
    }),
    { numRuns: 500 },
  );
});

test("a report that was edited out of shape is still a report, and a quotation of one is not", () => {
  const comment = formatReport({ status: "done" });
  expect(parseReport(comment.replace("done", "[oops"))).toEqual({});
  expect(parseReport(`${comment.replace(/^/gm, "> ")}\n\nIs it?`)).toBeUndefined();
});
