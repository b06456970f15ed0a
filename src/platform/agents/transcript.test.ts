import { appendFileSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { scratch } from "../../../test/support/repo.ts";
import { mergeEntries, openTranscript, readTranscript } from "./transcript.ts";

const message = (text) => ({ type: "message", text });

function record(path, events, maxBytes?) {
  const transcript = openTranscript(path, maxBytes);
  for (const event of events) transcript.append(event);
  transcript.close();
  return path;
}

test("a follower sees each entry once, wherever the writer has got to", () => {
  const dir = scratch();
  let count = 0;
  fc.assert(
    fc.property(fc.array(fc.string({ unit: "grapheme" })), fc.nat(), (texts, cut) => {
      const whole = readFileSync(record(join(dir, `${count++}`), texts.map(message)));
      const live = join(dir, "live");
      writeFileSync(live, whole.subarray(0, cut % (whole.length + 1)));
      const first = readTranscript(live);
      writeFileSync(live, whole);
      const second = readTranscript(live, first.offset);
      expect([...first.entries, ...second.entries].map(({ text }) => text)).toEqual(texts);
      expect(second.offset).toBe(whole.length);
    }),
  );
});

test("carries on after a line that a crash tore", () => {
  const path = join(scratch(), "new/transcript.jsonl");
  expect(readTranscript(path)).toEqual({ entries: [], offset: 0 });
  record(path, [message("one")]);
  appendFileSync(path, '{"at":1,"type":"mess');
  record(path, [message("two")]);
  expect(readTranscript(path).entries).toEqual(
    ["one", "two"].map((text) => ({ ...message(text), at: expect.any(Number) })),
  );
});

test("a flood of output leaves room for the last words, and nothing passes the limit", () => {
  const path = join(scratch(), "transcript.jsonl");
  record(path, [...Array(500).fill({ type: "output", text: "é".repeat(100) }), message("Done.")], 10_000);
  expect(readTranscript(path).entries.slice(-2)).toMatchObject([
    { text: expect.stringContaining("further output is left out") },
    message("Done."),
  ]);
  record(path, Array(500).fill(message("more")), 10_000);
  expect(readTranscript(path).entries.at(-1).text).toContain("full");
  record(path, Array(500).fill(message("more")), 10_000);
  expect(statSync(path).size).toBeLessThanOrEqual(10_000);
});

test("merges pieces, tool updates and usage within a turn", () => {
  const entries = [
    message("Hel"),
    message("lo"),
    { type: "tool", id: "1", title: "Write", status: "pending" },
    { type: "usage", usage: { inputTokens: 1 } },
    { type: "tool", id: "1", status: "completed", output: "ok" },
    { type: "usage", usage: { inputTokens: 2 } },
    { type: "prompt", text: "Again" },
    { type: "tool", id: "1", title: "Read" },
  ].map((event, at) => Object.freeze({ ...event, at }));
  expect(mergeEntries(entries)).toEqual([
    { at: 0, ...message("Hello") },
    { at: 2, type: "tool", id: "1", title: "Write", status: "completed", output: "ok" },
    { at: 3, type: "usage", usage: { inputTokens: 2 } },
    entries[6],
    entries[7],
  ]);
});
